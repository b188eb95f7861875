// Other libraries' memory and work: bare pointers, DLPack, and calls queued on a stream.
#include "runtime/tensor/tensor.h"

#include <dlpack/dlpack.h>
#include <stdlib.h>
#include <string.h>

void *kcc_tensor_data(const kcc_tensor *tensor) {
    if (!tensor) return NULL;
    device_catch_up(tensor->object.device);
    tensor->storage->uses->is_exposed = true;
    return tensor->data;
}

static kcc_status tensor_wrap(kcc_device *device, kcc_tensor *layout, void (*give_back)(void *), void *lender,
                              kcc_tensor **tensor) {
    TRY(device_enter(device));
    bool is_empty = layout->bytes == 0;
    if (!is_empty && !layout->data) return fail(KCC_ERROR_ARGUMENT, "the tensor's data is NULL");
    if (!is_empty && (uintptr_t)layout->data % type_alignment(layout->type))
        return fail(KCC_ERROR_ARGUMENT, "the data is not aligned to %zu bytes, as %s must be",
                    type_alignment(layout->type), kcc_type_name(layout->type));
    kcc_memory memory = KCC_MEMORY_DEVICE;
    if (!is_empty) TRY(device->backend->memory_locate(device, layout->end - 1, &memory));
    if (!is_empty) TRY(device->backend->memory_locate(device, layout->begin, &memory));
    TRY(tensor_borrow(device, layout, give_back, lender, tensor));
    (*tensor)->storage->memory = memory;
    (*tensor)->storage->uses->is_exposed = true;
    return KCC_OK;
}

static void owner_keeps(void *lender) { (void)lender; }

kcc_status kcc_tensor_wrap(kcc_device *device, kcc_type type, kcc_shape shape, const int64_t *strides,
                           void *data, kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    kcc_tensor layout;
    TRY(tensor_lay_out(type, shape, strides, data, &layout));
    TRY(tensor_wrap(device, &layout, owner_keeps, NULL, tensor));
    (*tensor)->storage->is_wrapped = true;
    return KCC_OK;
}

typedef struct Call {
    kcc_stream_function *function;
    void *context;
} Call;

static kcc_status call_run(void *native, const void *data) {
    const Call *call = data;
    call->function(native, call->context);
    return KCC_OK;
}

static kcc_status call_queue(kcc_stream *stream, Call call, kcc_tensor *const *tensors, size_t count,
                             Resource *resources) {
    for (size_t i = 0; i < count; i++) {
        if (!tensors[i]) return fail(KCC_ERROR_ARGUMENT, "kcc_stream_call: tensor %zu is NULL", i);
        TRY(tensor_check_device(tensors[i], stream->object.device, "a tensor"));
        resources[i] = tensor_resource(tensors[i], true);
    }
    return stream_enqueue(
        stream,
        &(Work){{COMMAND_CALL, &call, sizeof call, .call = call_run}, resources, count, .kernel = NULL});
}

kcc_status kcc_stream_call(kcc_stream *stream, kcc_stream_function *function, void *context,
                           kcc_tensor *const *tensors, size_t count) {
    REQUIRE(stream);
    REQUIRE(function);
    if (count) REQUIRE(tensors);
    TRY(device_enter(stream->object.device));
    backlog_close(&stream->object.device->backlog); // on cpu a join from `function` would wait for itself
    Resource *resources = count < SIZE_MAX / sizeof *resources ? calloc(count + 1, sizeof *resources) : NULL;
    if (!resources) return fail_memory();
    kcc_status status = call_queue(stream, (Call){function, context}, tensors, count, resources);
    free(resources);
    return status;
}

enum { DLPACK_BOOL = 6 }; // kDLBool, which headers before DLPack 0.8 lack

static DLDataType dlpack_type(kcc_type type) {
    uint8_t code = type == KCC_BOOL                   ? DLPACK_BOOL
                   : type == KCC_BF16                 ? kDLBfloat
                   : kcc_type_is_float(type)          ? kDLFloat
                   : kcc_type_is_signed_integer(type) ? kDLInt
                                                      : kDLUInt;
    return (DLDataType){code, (uint8_t)(8 * kcc_type_size(type)), 1};
}

static kcc_status dlpack_lay_out(const DLTensor *source, kcc_tensor *layout) {
    kcc_type type = KCC_F64;
    while (type &&
           (dlpack_type(type).code != source->dtype.code || dlpack_type(type).bits != source->dtype.bits))
        type--;
    if (!type || source->dtype.lanes != 1)
        return fail(KCC_ERROR_ARGUMENT,
                    "kcc has no element type for DLPack's code %u with %u bits and %u lanes",
                    source->dtype.code, source->dtype.bits, source->dtype.lanes);
    if (source->ndim > 0 && !source->shape)
        return fail(KCC_ERROR_ARGUMENT, "the DLPack tensor's shape is NULL");
    if (source->byte_offset > UINTPTR_MAX - (uintptr_t)source->data)
        return fail(KCC_ERROR_ARGUMENT, "the DLPack tensor's offset leads out of the address space");
    kcc_shape shape = {source->ndim ? source->ndim : 1, {1}}; // a scalar is a tensor of one element
    for (int i = 0; i < source->ndim && i < KCC_MAX_RANK; i++) shape.extents[i] = source->shape[i];
    char *data = source->data ? (char *)source->data + source->byte_offset : NULL;
    return tensor_lay_out(type, shape, source->ndim ? source->strides : NULL, data, layout);
}

static void dlpack_give_back(void *lender) {
    DLManagedTensor *managed = lender;
    if (managed->deleter) managed->deleter(managed);
}

kcc_status kcc_tensor_from_dlpack(kcc_device *device, DLManagedTensor *managed, kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    REQUIRE(managed);
    DLDeviceType place = managed->dl_tensor.device.device_type;
    // On a GPU the driver has the last word: PyTorch calls its pinned memory plain CPU memory.
    if (place != kDLCPU && place != kDLCUDAHost && place != kDLCUDAManaged &&
        !(place == kDLCUDA && device->info.is_gpu))
        return fail(KCC_ERROR_ARGUMENT, "%s cannot reach the memory of DLPack's device type %d",
                    device->info.id, (int)place);
    kcc_tensor layout;
    TRY(dlpack_lay_out(&managed->dl_tensor, &layout));
    return tensor_wrap(device, &layout, dlpack_give_back, managed, tensor);
}

// On none of the device's lists, since it outlasts the device's closing.
typedef struct Export {
    Object object;
    Storage *storage;
    DLManagedTensor managed;
    int64_t extents[KCC_MAX_RANK], strides[KCC_MAX_RANK];
} Export;

static void export_finish(void *object) { object_release(&((Export *)object)->storage->object); }

static void export_delete(DLManagedTensor *managed) {
    if (handle_is_live(managed->manager_ctx)) object_discard(managed->manager_ctx);
}

static DLDevice dlpack_device(const kcc_tensor *tensor) {
    static const DLDeviceType places[] = {[KCC_MEMORY_DEVICE] = kDLCUDA,
                                          [KCC_MEMORY_PINNED] = kDLCUDAHost,
                                          [KCC_MEMORY_UNIFIED] = kDLCUDAManaged};
    const kcc_device *device = tensor->object.device;
    kcc_memory memory = tensor->storage->memory;
    if (!device->info.is_gpu) return (DLDevice){kDLCPU, 0};
    return (DLDevice){places[memory], memory == KCC_MEMORY_DEVICE ? device->index : 0};
}

kcc_status kcc_tensor_to_dlpack(const kcc_tensor *tensor, DLManagedTensor **managed) {
    REQUIRE_RESULT(managed);
    REQUIRE(tensor);
    TRY(device_enter(tensor->object.device));
    if (!kcc_type_is_scalar(tensor->type))
        return fail(KCC_ERROR_ARGUMENT, "DLPack has no type for %s", kcc_type_name(tensor->type));
    TRY(uses_refuse_recorded(tensor->storage->uses, false));
    Delivery delivery = delivery_begin(tensor->object.device);
    TRY(uses_follow(tensor->storage->uses, NULL));
    deliver_uses(&delivery, tensor->storage->uses);
    TRY(delivery.status);
    Export *export = object_create(tensor->object.device, sizeof *export, export_finish);
    if (!export) return fail_memory();
    memcpy(export->extents, tensor->shape.extents, sizeof export->extents);
    memcpy(export->strides, tensor->strides, sizeof export->strides);
    DLTensor view = {kcc_tensor_data(tensor),
                     dlpack_device(tensor),
                     tensor->shape.rank,
                     dlpack_type(tensor->type),
                     export->extents,
                     export->strides,
                     0};
    export->managed = (DLManagedTensor){view, export, export_delete};
    export->storage = tensor->storage;
    object_retain(&tensor->storage->object);
    *managed = &export->managed;
    return KCC_OK;
}
