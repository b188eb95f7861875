// Reference counts, and the device's lists of handles.
#include "runtime/core/object.h"

#include "runtime/core/device.h"

#include <assert.h>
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
    assert(*object->link == object);
    *object->link = object->next;
    if (object->next) object->next->link = object->link;
    pthread_mutex_unlock(&object->device->lock);
}

// Unlocks the device, and releases a withdrawn handle.
static void handle_end(Object *object) {
    kcc_device *device = object->device;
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

static void handles_end_overdue(kcc_device *device) {
    for (;;) {
        pthread_mutex_lock(&device->lock);
        Object *object = device->handles[HANDLE_DEFERRED];
        if (!object && !(object = capture_find_ended(device))) break;
        handle_withdraw(object);
        handle_end(object);
    }
    pthread_mutex_unlock(&device->lock);
}

void handles_sweep(kcc_device *device) {
    pthread_mutex_lock(&device->lock);
    bool has_overdue = device->handles[HANDLE_DEFERRED] || capture_find_ended(device);
    pthread_mutex_unlock(&device->lock);
    if (has_overdue && !device_is_captured(device)) handles_end_overdue(device);
}

void handle_free_now(void *handle) {
    if (!handle_is_live(handle)) return;
    Object *object = handle;
    device_catch_up(object->device);
    pthread_mutex_lock(&object->device->lock);
    handle_withdraw(object);
    handle_end(object);
}

// The lock keeps a closing device from missing what is deferred.
static void object_end(Object *object, bool is_captured) {
    kcc_device *device = object->device;
    if (!is_captured) handles_end_overdue(device);
    pthread_mutex_lock(&device->lock);
    if (!is_captured || device->is_closed) {
        handle_end(object);
        return;
    }
    handle_publish(object, HANDLE_DEFERRED);
    pthread_mutex_unlock(&device->lock);
}

void object_discard(Object *object) { object_end(object, device_is_captured(object->device)); }

void handle_free(void *handle) {
    if (!handle_is_live(handle)) return;
    Object *object = handle;
    device_catch_up(object->device);
    bool is_captured = device_is_captured(object->device); // while a stream is still on its list
    handle_withdraw(object);
    object_end(object, is_captured);
}
