// Filling tensors. Devices fill only runs of up to four bytes. Any element and any layout follow from that by
// copies.
#include "runtime/tensor/transfer.h"

#include <stdlib.h>
#include <string.h>

// Fills the first row of `rows` with an element whose bytes repeat, or else only its first element. Sets
// `*filled` to the bytes done.
static kcc_status fill_seed(const Transfer *transfer, const Copy *rows, const char *element, size_t size,
                            size_t *filled) {
    uint32_t widest = 4;
    while ((size | (uintptr_t)rows->to) % widest) widest /= 2;
    for (uint32_t unit = 1; unit <= widest; unit *= 2) {
        if (memcmp(element, element + unit, size - unit) != 0) continue;
        Fill fill = {rows->to, rows->width / unit, 0, unit};
        memcpy(&fill.pattern, element, unit);
        *filled = rows->width;
        return transfer_add(transfer, (Command){COMMAND_FILL, .fill = &fill});
    }
    for (size_t offset = 0; offset < size; offset += widest) {
        Fill fill = {rows->to + offset, 1, 0, widest};
        memcpy(&fill.pattern, element + offset, widest);
        TRY(transfer_add(transfer, (Command){COMMAND_FILL, .fill = &fill}));
    }
    *filled = size;
    return KCC_OK;
}

// Repeats the first of `count` equal parts, `stride` bytes apart, by doubling what is already there.
static kcc_status fill_spread(const Transfer *transfer, const Copy *part, int64_t count, int64_t stride) {
    for (int64_t done = 1; done < count; done *= 2) {
        Copy copy = {part->to + done * stride, part->to, .width = part->width, .rank = part->rank + 1};
        copy.extents[0] = done < count - done ? done : count - done;
        copy.to_strides[0] = stride;
        memcpy(copy.extents + 1, part->extents, (size_t)part->rank * sizeof(int64_t));
        memcpy(copy.to_strides + 1, part->to_strides, (size_t)part->rank * sizeof(int64_t));
        memcpy(copy.from_strides, copy.to_strides, sizeof copy.to_strides);
        copy_simplify(&copy);
        TRY(transfer_add(transfer, (Command){COMMAND_COPY, .copy = &copy}));
    }
    return KCC_OK;
}

static kcc_status fill_layout(const Transfer *transfer, const kcc_tensor *tensor, const char *element) {
    Copy whole = copy_between(tensor, tensor);
    size_t filled = 0;
    TRY(fill_seed(transfer, &whole, element, tensor->element_size, &filled));
    TRY(fill_spread(transfer, &(Copy){whole.to, .width = filled}, (int64_t)(whole.width / filled),
                    (int64_t)filled));
    for (int dimension = whole.rank - 1; dimension >= 0; dimension--) {
        Copy part = whole;
        while (part.rank > whole.rank - 1 - dimension) part = copy_part(&part, 0);
        TRY(fill_spread(transfer, &part, whole.extents[dimension], whole.to_strides[dimension]));
    }
    return KCC_OK;
}

static kcc_status fill_with(Transfer transfer, const kcc_tensor *tensor, const kcc_argument *value,
                            char *element) {
    kcc_type type = tensor->type;
    if (kcc_type_is_scalar(type))
        TRY(scalar_convert(value, type, "the value", element));
    else
        TRY(value_convert(value, kcc_type_name(type), tensor->element_size, type_alignment(type), "the value",
                          element));
    TRY(transfer_begin(&transfer, tensor, NULL));
    if (tensor->bytes) TRY(fill_layout(&transfer, tensor, element));
    return transfer_end(&transfer);
}

static kcc_status transfer_fill(Transfer transfer, const kcc_tensor *tensor, const kcc_argument *value) {
    char *element = malloc(tensor->element_size);
    if (!element) return fail_memory();
    kcc_status status = fill_with(transfer, tensor, value, element);
    free(element);
    return status;
}

kcc_status kcc_tensor_fill_with(kcc_tensor *tensor, kcc_argument value) {
    REQUIRE(tensor);
    return transfer_fill((Transfer){.is_ordered = true}, tensor, &value);
}

kcc_status kcc_tensor_fill_with_async(kcc_tensor *tensor, kcc_argument value, kcc_stream *stream) {
    REQUIRE(tensor);
    return transfer_fill((Transfer){.stream = stream}, tensor, &value);
}
