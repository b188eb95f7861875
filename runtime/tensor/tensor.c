// Creating, describing and freeing tensors.
#include "runtime/tensor/tensor.h"

#include "runtime/tensor/npy/origin.h"
#include "runtime/tuner/replay/replayer.h"

#include <string.h>

// Leaves out the object, which other threads may be counting and relinking.
static void layout_copy(kcc_tensor *to, const kcc_tensor *from) {
    size_t start = offsetof(kcc_tensor, storage);
    memcpy((char *)to + start, (const char *)from + start, sizeof *to - start);
}

kcc_tensor tensor_layout(const kcc_tensor *tensor) {
    kcc_tensor layout = {.object.device = tensor->object.device};
    layout_copy(&layout, tensor);
    return layout;
}

static void tensor_finish(void *object) { object_release(&((kcc_tensor *)object)->storage->object); }

kcc_status tensor_publish(const kcc_tensor *layout, kcc_tensor **tensor) {
    kcc_tensor *created = object_create(layout->storage->object.device, sizeof *created, tensor_finish);
    if (!created) return fail_memory();
    layout_copy(created, layout);
    object_retain(&created->storage->object);
    created->object.waits_for_kernels =
        created->storage->memory != KCC_MEMORY_DEVICE && !created->storage->give_back;
    handle_publish(&created->object, HANDLE_PLAIN);
    *tensor = created;
    return KCC_OK;
}

// Pool memory goes back in stream order, so the host waits for it only if it has no memory to queue that.
static void storage_return_to_pool(Storage *storage) {
    kcc_device *device = storage->object.device;
    kcc_stream *stream = uses_are_scattered(storage->uses) ? &device->reaper : &device->stream;
    if (uses_follow(storage->uses, stream) == KCC_OK || uses_follow(storage->uses, NULL) == KCC_OK)
        (void)stream_submit(stream, &(Command){COMMAND_RELEASE, &storage->size, sizeof storage->size,
                                               .native = storage->base});
    uses_free(storage->uses);
}

static void storage_finish(void *object) {
    Storage *storage = object;
    kcc_device *device = storage->object.device;
    origin_free(storage->origin);
    if (storage->pointee) {
        (void)uses_follow(storage->uses, NULL);
        object_release(storage->pointee);
    }
    if (storage->give_back) {
        uses_finish(&storage->own_uses);
        storage->give_back(storage->lender);
    } else if (storage->base && storage->memory == KCC_MEMORY_DEVICE) {
        storage_return_to_pool(storage);
    } else if (storage->base) {
        (void)uses_follow(storage->uses, NULL);
        uses_free(storage->uses);
        device->backend->memory_free(device, storage->memory, storage->base);
    }
}

static Storage *storage_create(kcc_device *device) {
    Storage *storage = object_create(device, sizeof *storage, storage_finish);
    if (!storage) return NULL;
    storage->own_uses.device = device;
    storage->uses = &storage->own_uses;
    return storage;
}

static kcc_status storage_allocate(Storage *storage, kcc_tensor *layout, bool zeroed) {
    kcc_device *device = storage->object.device;
    storage->size = layout->bytes;
    void *base = NULL; // an empty tensor has an address too
    size_t size = storage->size ? storage->size : 1;
    kcc_status status = device->backend->memory_allocate(device, storage->memory, size, zeroed, &base);
    if (status == KCC_ERROR_MEMORY) device_catch_up(device); // or a trial could take the memory back
    if (status == KCC_ERROR_MEMORY && replayer_yield(device))
        status = device->backend->memory_allocate(device, storage->memory, size, zeroed, &base);
    TRY(status);
    layout->data = storage->base = base;
    layout->storage = storage;
    tensor_measure(layout);
    bool is_ready = storage->memory != KCC_MEMORY_DEVICE || stream_is_captured(&device->stream);
    return is_ready ? KCC_OK : uses_order(storage->uses);
}

kcc_status tensor_allocate(kcc_device *device, kcc_memory memory, kcc_type type, kcc_shape shape, bool zeroed,
                           kcc_tensor **tensor) {
    TRY(device_check(device));
    if ((unsigned)memory > KCC_MEMORY_UNIFIED)
        return fail(KCC_ERROR_ARGUMENT, "%d is no kind of memory", memory);
    kcc_tensor layout;
    TRY(tensor_lay_out(type, shape, NULL, NULL, &layout));
    Storage *storage = storage_create(device);
    if (!storage) return fail_memory();
    storage->memory = memory;
    kcc_status status = storage_allocate(storage, &layout, zeroed);
    if (status == KCC_OK) status = tensor_publish(&layout, tensor);
    object_release(&storage->object);
    return status;
}

kcc_status tensor_borrow(kcc_device *device, const kcc_tensor *layout, void (*give_back)(void *lender),
                         void *lender, kcc_tensor **tensor) {
    Storage *storage = storage_create(device);
    if (!storage) return fail_memory();
    kcc_tensor placed = *layout;
    placed.storage = storage;
    kcc_status status = tensor_publish(&placed, tensor);
    if (status == KCC_OK) {
        storage->base = layout->begin;
        storage->size = (size_t)(layout->end - layout->begin);
        storage->give_back = give_back;
        storage->lender = lender;
    }
    object_release(&storage->object);
    return status;
}

kcc_status kcc_tensor_create_in(kcc_device *device, kcc_memory memory, kcc_type type, kcc_shape shape,
                                kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    return tensor_allocate(device, memory, type, shape, true, tensor);
}

kcc_status kcc_tensor_create(kcc_device *device, kcc_type type, kcc_shape shape, kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    return tensor_allocate(device, KCC_MEMORY_DEVICE, type, shape, true, tensor);
}

void kcc_tensor_free(kcc_tensor *tensor) {
    (tensor && tensor->storage->is_wrapped ? handle_free_now : handle_free)(tensor);
}

kcc_status tensor_check_device(const kcc_tensor *tensor, const kcc_device *device, const char *name) {
    if (device_reaches(device, tensor->object.device)) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "%s is on another device (%s, not this %s)", name,
                tensor->object.device->info.id, device->info.id);
}

kcc_device *kcc_tensor_device(const kcc_tensor *tensor) { return tensor ? tensor->object.device : NULL; }
kcc_type kcc_tensor_type(const kcc_tensor *tensor) { return tensor ? tensor->type : KCC_NO_TYPE; }
kcc_shape kcc_tensor_shape(const kcc_tensor *tensor) { return tensor ? tensor->shape : (kcc_shape){0}; }
size_t kcc_tensor_bytes(const kcc_tensor *tensor) { return tensor ? tensor->bytes : 0; }
bool kcc_tensor_is_contiguous(const kcc_tensor *tensor) { return tensor && tensor->is_contiguous; }
uintptr_t kcc_tensor_address(const kcc_tensor *tensor) { return tensor ? (uintptr_t)tensor->data : 0; }

bool kcc_tensor_is_reachable(const kcc_tensor *tensor, const kcc_device *device) {
    return tensor && (tensor->object.device == device || device_reaches(device, tensor->object.device));
}

bool kcc_tensors_overlap(const kcc_tensor *a, const kcc_tensor *b) {
    return a && b && (uintptr_t)a->begin < (uintptr_t)b->end && (uintptr_t)b->begin < (uintptr_t)a->end;
}

int64_t kcc_tensor_stride(const kcc_tensor *tensor, int dimension) {
    return tensor && dimension >= 0 && dimension < tensor->shape.rank ? tensor->strides[dimension] : 0;
}
