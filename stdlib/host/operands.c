// What is asked of tensors, and what is said when they fall short.
#include "stdlib/host/operands.h"

#include "runtime/tensor.h"

#include <string.h>

static kcc_status operand_check_elements(const Call *call, Operand operand) {
    const kcc_tensor *tensor = operand.tensor;
    if (!tensor) return call_refuse(call, "'%s' is NULL", operand.name);
    if (tensor_check_device(tensor, call->device, operand.name) != KCC_OK)
        return call_refuse(call, "%s", kcc_last_error());
    if (type_is_scalar(tensor->type)) return KCC_OK;
    return call_refuse(call, "%s must hold numbers, but holds %s", operand.name, kcc_type_name(tensor->type));
}

kcc_status operand_check(const Call *call, Operand operand) {
    TRY(operand_check_elements(call, operand));
    if (operand.tensor->is_contiguous) return KCC_OK;
    return call_refuse(call, "%s must be contiguous: copy it first", operand.name);
}

kcc_status operand_check_matrix(const Call *call, Operand operand) {
    char text[SHAPE_TEXT_SIZE];
    TRY(operand_check_elements(call, operand));
    if (operand.tensor->shape.rank == 2) return KCC_OK;
    return call_refuse(call, "%s must have rank 2, but has the shape %s", operand.name,
                       shape_format(operand.tensor->shape, text));
}

kcc_status operand_check_type(const Call *call, Operand operand, kcc_type type) {
    if (operand.tensor->type == type) return KCC_OK;
    return call_refuse(call, "%s must hold %s, but holds %s", operand.name, kcc_type_name(type),
                       kcc_type_name(operand.tensor->type));
}

kcc_status operand_check_shape(const Call *call, Operand operand, kcc_shape shape) {
    char wanted[SHAPE_TEXT_SIZE], found[SHAPE_TEXT_SIZE];
    const kcc_shape *own = &operand.tensor->shape;
    if (own->rank == shape.rank && !memcmp(own->extents, shape.extents, shape.rank * sizeof *shape.extents))
        return KCC_OK;
    return call_refuse(call, "%s must have the shape %s, but has %s", operand.name,
                       shape_format(shape, wanted), shape_format(*own, found));
}

// Matrices that are different columns of one tensor have spans that meet, and yet no element in common.
static bool matrices_interleave(const kcc_tensor *a, const kcc_tensor *b) {
    if (a->shape.rank != 2 || b->shape.rank != 2) return false;
    int64_t a_size = (int64_t)a->element_size, b_size = (int64_t)b->element_size,
            pitch = a->strides[0] * a_size;
    if (pitch <= 0 || pitch != b->strides[0] * b_size) return false;
    int64_t offset = (((intptr_t)b->data - (intptr_t)a->data) % pitch + pitch) % pitch;
    return offset >= a->shape.extents[1] * a_size && offset + b->shape.extents[1] * b_size <= pitch;
}

kcc_status operands_check_apart(const Call *call, Operand out, Operand in) {
    if (!tensors_overlap(out.tensor, in.tensor) || matrices_interleave(out.tensor, in.tensor)) return KCC_OK;
    return call_refuse(call, "%s overlaps %s", out.name, in.name);
}

bool tensors_coincide(const kcc_tensor *a, const kcc_tensor *b) {
    return a->data == b->data && a->element_size == b->element_size;
}

kcc_status operands_check_in_place(const Call *call, Operand out, Operand in) {
    return tensors_coincide(out.tensor, in.tensor) ? KCC_OK : operands_check_apart(call, out, in);
}

int64_t matrix_alignment(const kcc_tensor *matrix) {
    uint64_t elements = (uint64_t)matrix->strides[0] | (uint64_t)matrix->shape.extents[1];
    uint64_t bits = (uintptr_t)matrix->data | elements * matrix->element_size | SECTOR;
    return (int64_t)(bits & -bits);
}
