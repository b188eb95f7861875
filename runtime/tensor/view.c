// Views: the same storage under another layout.
#include "runtime/tensor/tensor.h"

#include <inttypes.h>
#include <string.h>

static kcc_status view_narrow(kcc_tensor *layout, int dimension, int64_t begin, int64_t end) {
    TRY(device_check(layout->object.device));
    if (dimension < 0 || dimension >= layout->shape.rank)
        return fail(KCC_ERROR_ARGUMENT, "a tensor of rank %d has no dimension %d", layout->shape.rank,
                    dimension);
    int64_t extent = layout->shape.extents[dimension];
    if (begin < 0 || begin > end || end > extent)
        return fail(KCC_ERROR_ARGUMENT,
                    "the range %" PRId64 " to %" PRId64
                    " is not within dimension %d, whose extent is %" PRId64,
                    begin, end, dimension, extent);
    if (layout->bytes && begin < end)
        layout->data += begin * layout->strides[dimension] * (int64_t)layout->element_size;
    layout->shape.extents[dimension] = end - begin;
    tensor_measure(layout);
    return KCC_OK;
}

kcc_status kcc_tensor_slice(const kcc_tensor *tensor, int dimension, int64_t begin, int64_t end,
                            kcc_tensor **view) {
    REQUIRE_RESULT(view);
    REQUIRE(tensor);
    kcc_tensor layout = tensor_layout(tensor);
    TRY(view_narrow(&layout, dimension, begin, end));
    return tensor_publish(&layout, view);
}

kcc_status kcc_tensor_row(const kcc_tensor *tensor, int64_t index, kcc_tensor **view) {
    REQUIRE_RESULT(view);
    REQUIRE(tensor);
    if (tensor->shape.rank == 1)
        return fail(KCC_ERROR_ARGUMENT, "a tensor of rank 1 has no rows: take a slice");
    if (index < 0 || index >= tensor->shape.extents[0])
        return fail(KCC_ERROR_ARGUMENT, "there is no row %" PRId64 " among %" PRId64, index,
                    tensor->shape.extents[0]);
    kcc_tensor layout = tensor_layout(tensor);
    TRY(view_narrow(&layout, 0, index, index + 1));
    size_t size = (size_t)--layout.shape.rank * sizeof(int64_t);
    memmove(layout.shape.extents, layout.shape.extents + 1, size);
    memmove(layout.strides, layout.strides + 1, size);
    layout.shape.extents[layout.shape.rank] = 0;
    return tensor_publish(&layout, view);
}

kcc_status kcc_tensor_reshape(const kcc_tensor *tensor, kcc_shape shape, kcc_tensor **view) {
    REQUIRE_RESULT(view);
    REQUIRE(tensor);
    TRY(device_check(tensor->object.device));
    if (!tensor->is_contiguous)
        return fail(KCC_ERROR_ARGUMENT, "only a contiguous tensor can be reshaped: copy it first");
    kcc_tensor layout;
    TRY(tensor_lay_out(tensor->type, shape, NULL, tensor->data, &layout));
    if (layout.bytes != tensor->bytes)
        return fail(KCC_ERROR_ARGUMENT, "cannot reshape %s to %s: the counts of elements differ",
                    SHAPE_TEXT(tensor->shape), SHAPE_TEXT(shape));
    layout.storage = tensor->storage;
    return tensor_publish(&layout, view);
}
