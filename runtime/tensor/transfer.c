// Reading, writing and copying tensors.
#include "runtime/tensor/transfer.h"

#include "runtime/tuner/tuner.h"

#include <stdlib.h>
#include <string.h>

static kcc_status tensor_check_writable(const kcc_tensor *tensor) {
    return tensor->overlaps_itself ? fail(KCC_ERROR_ARGUMENT, "cannot write to a tensor that overlaps itself")
                                   : KCC_OK;
}

static kcc_status transfer_check_written(const Transfer *transfer) {
    const kcc_tensor *tensor = transfer->written;
    if (!tensor) return KCC_OK;
    TRY(tensor_check_writable(tensor));
    return tensor->storage->is_constant
               ? stream_refuse_recording(transfer->stream, "write a [constant] variable")
               : KCC_OK;
}

// A write replaces what failed launches left. But a recorded write has yet to happen, and a variable shares
// its lineage with the rest of its module.
static void transfer_trim_lineage(const Transfer *transfer) {
    Storage *storage = transfer->written->storage;
    Uses *uses = storage->uses;
    if (lineage_is_empty(&uses->lineage) || transfer->stream->recording ||
        stream_is_captured(transfer->stream))
        return;
    lineage_overwrite(&uses->lineage, uses->device,
                      transfer->written->bytes == storage->size && uses == &storage->own_uses);
}

kcc_status transfer_begin(Transfer *transfer, const kcc_tensor *to, const kcc_tensor *from) {
    const kcc_tensor *tensors[] = {to, from};
    kcc_device *device = transfer->stream ? transfer->stream->object.device : (to ? to : from)->object.device;
    TRY(transfer->is_ordered && !(to && from) ? device_enter_wait(device, &device->stream)
                                              : device_enter(device));
    TRY(stream_resolve(device, &transfer->stream));
    if (transfer->is_ordered)
        TRY(stream_refuse_recording(transfer->stream, "use a tensor call that is not _async"));
    transfer->written = to;
    TRY(transfer_check_written(transfer));
    for (size_t i = 0; i < COUNT_OF(tensors); i++) {
        if (!tensors[i]) continue;
        TRY(tensor_check_device(tensors[i], device, "the tensor"));
        bool writes = i == 0;
        Resource resource = transfer->resources[transfer->resource_count++] =
            tensor_resource(tensors[i], writes);
        if (!transfer->is_ordered) continue;
        TRY(uses_refuse_recorded(resource.uses, writes));
        // A read holds up its own thread, and not all who use the default stream.
        TRY(to ? uses_follow(resource.uses, transfer->stream) : uses_await(resource.uses, transfer->stream));
    }
    if (!to) return KCC_OK;
    transfer->resources[0].access = ACCESS_WRITES; // and reads nothing of it
    transfer_trim_lineage(transfer);
    return KCC_OK;
}

kcc_status transfer_add(const Transfer *transfer, Command command) {
    return stream_enqueue(transfer->stream, &(Work){command, transfer->resources, transfer->resource_count,
                                                    .is_ordered = transfer->is_ordered});
}

kcc_status transfer_end(const Transfer *transfer) {
    const Storage *written = transfer->written ? transfer->written->storage : NULL;
    if (written && written->is_constant) TRY(written->after_write(written->lender, transfer->stream));
    for (size_t i = 0; transfer->is_ordered && i < transfer->resource_count; i++) {
        Uses *uses = transfer->resources[i].uses;
        TRY(stream_follow(&uses->device->stream, transfer->stream));
        TRY(uses_order(uses));
    }
    return KCC_OK;
}

Copy copy_between(const kcc_tensor *to, const kcc_tensor *from) {
    int64_t size = (int64_t)to->element_size;
    Copy copy = {to->data,       from->data,       !to->storage,
                 !from->storage, to->element_size, .rank = to->shape.rank};
    for (int i = 0; i < copy.rank; i++) {
        copy.extents[i] = to->shape.extents[i];
        copy.to_strides[i] = to->strides[i] * size;
        copy.from_strides[i] = from->strides[i] * size;
    }
    copy_simplify(&copy);
    return copy;
}

static kcc_status host_lay_out(const kcc_tensor *tensor, const void *host, size_t size, kcc_tensor *layout) {
    if (size != tensor->bytes)
        return fail(KCC_ERROR_ARGUMENT, "the host buffer has %zu bytes, but the tensor, %s %s, has %zu", size,
                    kcc_type_name(tensor->type), SHAPE_TEXT(tensor->shape), tensor->bytes);
    if (size && !host) return fail(KCC_ERROR_ARGUMENT, "the host buffer is NULL");
    return tensor_lay_out(tensor->type, tensor->shape, NULL, (void *)host, layout);
}

static kcc_status transfer_host(Transfer transfer, const kcc_tensor *tensor, const void *host, size_t size,
                                bool reads) {
    kcc_tensor packed;
    TRY(host_lay_out(tensor, host, size, &packed));
    TRY(transfer_begin(&transfer, reads ? NULL : tensor, reads ? tensor : NULL));
    if (size == 0) return transfer.is_ordered ? stream_drain(transfer.stream) : KCC_OK;
    Copy copy = reads ? copy_between(&packed, tensor) : copy_between(tensor, &packed);
    if (!transfer.is_ordered)
        TRY(transfer_add(&transfer, (Command){COMMAND_COPY, .copy = &copy}));
    else
        TRY(stream_transfer(transfer.stream, &copy));
    // A finished copy leaves nothing for later work to follow.
    return reads || (transfer.is_ordered && !tensor->storage->is_constant) ? KCC_OK : transfer_end(&transfer);
}

kcc_status kcc_tensor_read(const kcc_tensor *tensor, void *host, size_t size) {
    REQUIRE(tensor);
    Delivery delivery = delivery_begin(tensor->object.device);
    TRY(transfer_host((Transfer){.is_ordered = true}, tensor, host, size, true));
    tuning_resume(tensor->object.device);
    deliver_uses(&delivery, tensor->storage->uses);
    return delivery.status;
}

kcc_status kcc_tensor_write(kcc_tensor *tensor, const void *host, size_t size) {
    REQUIRE(tensor);
    return transfer_host((Transfer){.is_ordered = true}, tensor, host, size, false);
}

kcc_status kcc_tensor_read_async(const kcc_tensor *tensor, void *host, size_t size, kcc_stream *stream) {
    REQUIRE(tensor);
    return transfer_host((Transfer){.stream = stream}, tensor, host, size, true);
}

kcc_status kcc_tensor_write_async(kcc_tensor *tensor, const void *host, size_t size, kcc_stream *stream) {
    REQUIRE(tensor);
    return transfer_host((Transfer){.stream = stream}, tensor, host, size, false);
}

// Nothing else can be using a new tensor, so this works while the default stream records too.
static kcc_status upload_into(const kcc_tensor *tensor, const void *host) {
    if (tensor->bytes == 0) return KCC_OK;
    if (!host) return fail(KCC_ERROR_ARGUMENT, "kcc_tensor_upload: 'host' is NULL");
    Copy copy = {tensor->data, host, .from_host = true, .width = tensor->bytes};
    return stream_transfer(&tensor->object.device->stream, &copy);
}

kcc_status kcc_tensor_upload(kcc_device *device, kcc_type type, kcc_shape shape, const void *host,
                             kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    TRY(device_enter_wait(device, &device->stream));
    kcc_tensor *created = NULL;
    TRY(tensor_allocate(device, KCC_MEMORY_DEVICE, type, shape, false, &created));
    kcc_status status = upload_into(created, host);
    if (status == KCC_OK)
        *tensor = created;
    else
        kcc_tensor_free(created);
    return status;
}

static kcc_status copy_through_host(Transfer transfer, kcc_tensor *to, const kcc_tensor *from) {
    if (transfer.stream) {
        TRY(stream_refuse_recording(transfer.stream, "copy between devices that are not peers"));
        TRY(stream_drain(transfer.stream));
    }
    void *host = malloc(to->bytes);
    if (!host) return fail_memory();
    kcc_status status = kcc_tensor_read(from, host, to->bytes);
    if (status == KCC_OK) status = kcc_tensor_write(to, host, to->bytes);
    free(host);
    return status;
}

static kcc_status copy_directly(Transfer transfer, const kcc_tensor *to, const kcc_tensor *from) {
    TRY(transfer_begin(&transfer, to, from));
    Copy copy = copy_between(to, from);
    TRY(transfer_add(&transfer, (Command){COMMAND_COPY, .copy = &copy}));
    return transfer_end(&transfer);
}

// As memmove does, reads all before it writes any.
static kcc_status copy_through_spare(Transfer transfer, const kcc_tensor *to, const kcc_tensor *from) {
    kcc_tensor *spare = NULL;
    TRY(tensor_allocate(transfer.stream->object.device, KCC_MEMORY_DEVICE, to->type, to->shape, false,
                        &spare));
    kcc_status status = copy_directly(transfer, spare, from);
    if (status == KCC_OK) status = copy_directly(transfer, to, spare);
    kcc_tensor_free(spare);
    return status;
}

static kcc_status transfer_copy(Transfer transfer, kcc_tensor *to, const kcc_tensor *from) {
    if (to->type != from->type || to->shape.rank != from->shape.rank ||
        memcmp(to->shape.extents, from->shape.extents, sizeof to->shape.extents) != 0)
        return fail(KCC_ERROR_ARGUMENT, "cannot copy %s %s to %s %s", kcc_type_name(from->type),
                    SHAPE_TEXT(from->shape), kcc_type_name(to->type), SHAPE_TEXT(to->shape));
    kcc_device *target = to->object.device, *source = from->object.device;
    TRY(device_enter(target));
    TRY(device_enter(source));
    if (transfer.stream) TRY(device_enter(transfer.stream->object.device));
    TRY(tensor_check_writable(to));
    if (to->bytes == 0) return KCC_OK;
    kcc_device *device = transfer.stream                  ? transfer.stream->object.device
                         : device_reaches(target, source) ? target
                                                          : source;
    TRY(stream_resolve(device, &transfer.stream));
    if (!device_reaches(device, target) || !device_reaches(device, source))
        return copy_through_host(transfer, to, from);
    return kcc_tensors_overlap(to, from) ? copy_through_spare(transfer, to, from)
                                         : copy_directly(transfer, to, from);
}

kcc_status kcc_tensor_copy(kcc_tensor *to, const kcc_tensor *from) {
    REQUIRE(to);
    REQUIRE(from);
    return transfer_copy((Transfer){.is_ordered = true}, to, from);
}

kcc_status kcc_tensor_copy_async(kcc_tensor *to, const kcc_tensor *from, kcc_stream *stream) {
    REQUIRE(to);
    REQUIRE(from);
    return transfer_copy((Transfer){.stream = stream ? stream : &to->object.device->stream}, to, from);
}
