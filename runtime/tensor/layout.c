// Where a tensor's elements lie: checking a shape and its strides, and measuring what they span.
#include "runtime/tensor/tensor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Taken from the smallest stride up, each dimension must step past all that the smaller ones span.
static bool tensor_overlaps_itself(const kcc_tensor *tensor) {
    for (int i = 0; i < tensor->shape.rank; i++) {
        int64_t stride = llabs(tensor->strides[i]), span = 1;
        for (int j = 0; j < tensor->shape.rank; j++) {
            int64_t other = llabs(tensor->strides[j]);
            if (other < stride || (other == stride && j > i)) span += other * (tensor->shape.extents[j] - 1);
        }
        if (tensor->shape.extents[i] > 1 && stride < span) return true;
    }
    return false;
}

// In integers, since a layout that is yet to be checked may lead anywhere.
static char *address_move(const char *address, int64_t bytes) {
    return (char *)((uintptr_t)address + (uintptr_t)bytes); // NOLINT(performance-no-int-to-ptr)
}

void tensor_measure(kcc_tensor *tensor) {
    int64_t count = 1, low = 0, high = 1, size = (int64_t)tensor->element_size;
    tensor->is_contiguous = true;
    for (int i = tensor->shape.rank - 1; i >= 0; i--) {
        int64_t extent = tensor->shape.extents[i], reach = tensor->strides[i] * (extent - 1);
        if (extent > 1 && tensor->strides[i] != count) tensor->is_contiguous = false;
        *(reach < 0 ? &low : &high) += reach;
        count *= extent;
    }
    tensor->bytes = (size_t)(count * size);
    tensor->is_contiguous |= count == 0;
    tensor->begin = count && tensor->data ? address_move(tensor->data, low * size) : tensor->data;
    tensor->end = count && tensor->data ? address_move(tensor->data, high * size) : tensor->data;
    tensor->overlaps_itself = !tensor->is_contiguous && tensor_overlaps_itself(tensor);
}

// No product of extents, strides and the element's size may come near overflow.
static bool product_is_sane(int64_t a, int64_t b, int64_t *product) {
    const int64_t limit = INT64_C(1) << 58;
    return !__builtin_mul_overflow(a, b, product) && *product < limit && *product > -limit;
}

static kcc_status tensor_set_strides(kcc_tensor *tensor, const int64_t *strides) {
    int64_t size = (int64_t)tensor->element_size, packed = size, reach = 0;
    bool is_empty = false;
    for (int i = 0; i < tensor->shape.rank; i++) is_empty |= tensor->shape.extents[i] == 0;
    for (int i = tensor->shape.rank - 1; i >= 0; i--) {
        int64_t extent = tensor->shape.extents[i];
        if (extent < 0)
            return fail(KCC_ERROR_ARGUMENT, "the shape %s has a negative extent", SHAPE_TEXT(tensor->shape));
        // Other libraries put anything at all in a stride that is never stepped along.
        tensor->strides[i] = strides && extent > 1 && !is_empty ? strides[i] : packed / size;
        if (extent > TENSOR_MAX_EXTENT || !product_is_sane(packed, extent ? extent : 1, &packed) ||
            !product_is_sane(tensor->strides[i], extent, &reach) || !product_is_sane(reach, size, &reach))
            return fail(KCC_ERROR_MEMORY, "a tensor of shape %s is too large for any memory",
                        SHAPE_TEXT(tensor->shape));
    }
    return KCC_OK;
}

kcc_status tensor_lay_out(kcc_type type, kcc_shape shape, const int64_t *strides, void *data,
                          kcc_tensor *layout) {
    if (!type_is_valid(type)) return fail(KCC_ERROR_ARGUMENT, "the element type is none that kcc knows");
    if (shape.rank < 1 || shape.rank > KCC_MAX_RANK)
        return fail(KCC_ERROR_ARGUMENT, "a tensor's rank must be 1 to %d, but is %d", KCC_MAX_RANK,
                    shape.rank);
    *layout = (kcc_tensor){
        .data = data, .type = type, .element_size = kcc_type_size(type), .shape.rank = shape.rank};
    memcpy(layout->shape.extents, shape.extents, (size_t)shape.rank * sizeof *shape.extents);
    TRY(tensor_set_strides(layout, strides));
    if (layout->strides[shape.rank - 1] != 1)
        return fail(KCC_ERROR_ARGUMENT,
                    "the innermost stride must be 1, but is %" PRId64 ": make a contiguous copy",
                    layout->strides[shape.rank - 1]);
    tensor_measure(layout);
    if ((uintptr_t)layout->begin <= (uintptr_t)data && (uintptr_t)data <= (uintptr_t)layout->end)
        return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "the tensor's strides or extents lead out of the address space");
}
