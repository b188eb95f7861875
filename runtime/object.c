// Reference counts, and the device's lists of handles.
#include "runtime/object.h"

#include "runtime/device.h"

#include <stdlib.h>

void *object_create(kcc_device *device, size_t size, void (*finish)(void *object)) {
    Object *object = calloc(1, size);
    if (!object) return NULL;
    atomic_init(&object->references, 1);
    object->device = device;
    object->finish = finish;
    if (device) object_retain(&device->object);
    return object;
}

void object_release(Object *object) {
    while (object && atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) == 1) {
        kcc_device *device = object->device;
        object->finish(object);
        free(object);
        object = device ? &device->object : NULL;
    }
}

void handle_publish(Object *object, HandleKind kind) {
    kcc_device *device = object->device;
    pthread_mutex_lock(&device->lock);
    object->link = &device->handles[kind];
    object->next = device->handles[kind];
    if (object->next) object->next->link = &object->next;
    device->handles[kind] = object;
    pthread_mutex_unlock(&device->lock);
}

kcc_status handle_finish(Object *object, HandleKind kind, kcc_status status) {
    if (status == KCC_OK)
        handle_publish(object, kind);
    else
        object_release(object);
    return status;
}

bool handle_is_live(const void *handle) {
    const Object *object = handle;
    return object && object->device->generation == system_generation();
}

void handle_withdraw(Object *object) {
    pthread_mutex_lock(&object->device->lock);
    *object->link = object->next;
    if (object->next) object->next->link = object->link;
    pthread_mutex_unlock(&object->device->lock);
}

void handle_free(void *handle) {
    if (!handle_is_live(handle)) return;
    Object *object = handle;
    kcc_device *device = object->device;
    pthread_mutex_lock(&device->lock);
    handle_withdraw(object);
    bool has_queues = device->handles[HANDLE_QUEUE];
    object->next = has_queues ? NULL : device->handles[HANDLE_RETIRED];
    if (!has_queues) device->handles[HANDLE_RETIRED] = NULL;
    if (has_queues && object->waits_for_kernels) {
        handle_publish(object, HANDLE_RETIRED);
        object = NULL;
    }
    pthread_mutex_unlock(&device->lock);
    for (Object *next; object; object = next) {
        next = object->next;
        object_release(object);
    }
}
