// Checks of the algorithms' operands, and their error messages.
#include "stdlib/host/operands.h"

#include "support/shape.h"

static kcc_status operand_check_elements(const Call *call, Operand operand) {
    CALL_REQUIRE_NAMED(call, operand.tensor, operand.name);
    if (!kcc_tensor_is_reachable(operand.tensor, call->device))
        return call_refuse(call, "%s is on another device (%s, not this %s)", operand.name,
                           kcc_device_describe(kcc_tensor_device(operand.tensor))->id, call->info->id);
    kcc_type type = kcc_tensor_type(operand.tensor);
    if (kcc_type_is_scalar(type)) return KCC_OK;
    return call_refuse(call, "%s must hold numbers, but holds %s", operand.name, kcc_type_name(type));
}

kcc_status operand_check(const Call *call, Operand operand) {
    KCC_TRY(operand_check_elements(call, operand));
    if (kcc_tensor_is_contiguous(operand.tensor)) return KCC_OK;
    return call_refuse(call, "%s must be contiguous: copy it first", operand.name);
}

kcc_status operand_check_matrix(const Call *call, Operand operand) {
    KCC_TRY(operand_check_elements(call, operand));
    kcc_shape shape = kcc_tensor_shape(operand.tensor);
    if (shape.rank == 2) return KCC_OK;
    return call_refuse(call, "%s must have rank 2, but has the shape %s", operand.name, SHAPE_TEXT(shape));
}

kcc_status operand_check_type(const Call *call, Operand operand, kcc_type type) {
    kcc_type own = kcc_tensor_type(operand.tensor);
    if (own == type) return KCC_OK;
    return call_refuse(call, "%s must hold %s, but holds %s", operand.name, kcc_type_name(type),
                       kcc_type_name(own));
}

kcc_status operand_check_shape(const Call *call, Operand operand, kcc_shape shape) {
    kcc_shape own = kcc_tensor_shape(operand.tensor);
    if (own.rank == shape.rank && !memcmp(own.extents, shape.extents, shape.rank * sizeof *shape.extents))
        return KCC_OK;
    return call_refuse(call, "%s must have the shape %s, but has %s", operand.name, SHAPE_TEXT(shape),
                       SHAPE_TEXT(own));
}

// In bytes: from one row to the next, and of a row itself.
static int64_t matrix_pitch(const kcc_tensor *matrix) {
    return kcc_tensor_stride(matrix, 0) * tensor_element_size(matrix);
}

static int64_t matrix_width(const kcc_tensor *matrix) {
    return tensor_extent(matrix, 1) * tensor_element_size(matrix);
}

// Matrices that are different columns of one tensor have spans that meet, and yet no element in common.
static bool matrices_interleave(const kcc_tensor *a, const kcc_tensor *b) {
    if (kcc_tensor_shape(a).rank != 2 || kcc_tensor_shape(b).rank != 2) return false;
    int64_t pitch = matrix_pitch(a);
    if (pitch <= 0 || pitch != matrix_pitch(b)) return false;
    int64_t offset = ((intptr_t)(kcc_tensor_address(b) - kcc_tensor_address(a)) % pitch + pitch) % pitch;
    return offset >= matrix_width(a) && offset + matrix_width(b) <= pitch;
}

kcc_status operands_check_apart(const Call *call, Operand out, Operand in) {
    if (!kcc_tensors_overlap(out.tensor, in.tensor) || matrices_interleave(out.tensor, in.tensor))
        return KCC_OK;
    return call_refuse(call, "%s overlaps %s", out.name, in.name);
}

bool tensors_coincide(const kcc_tensor *a, const kcc_tensor *b) {
    return kcc_tensor_address(a) == kcc_tensor_address(b) && tensor_element_size(a) == tensor_element_size(b);
}

kcc_status operands_check_in_place(const Call *call, Operand out, Operand in) {
    return tensors_coincide(out.tensor, in.tensor) ? KCC_OK : operands_check_apart(call, out, in);
}

int64_t matrix_alignment(const kcc_tensor *matrix) {
    uint64_t elements = (uint64_t)kcc_tensor_stride(matrix, 0) | (uint64_t)tensor_extent(matrix, 1);
    uint64_t bits = kcc_tensor_address(matrix) | elements * tensor_element_size(matrix) | SECTOR;
    return (int64_t)(bits & -bits);
}
