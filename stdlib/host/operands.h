// Checks of a call's tensors. They all come before its first launch, so that a refused call writes nothing.
#pragma once

#include "stdlib/host/call.h"

// It is not NULL, is on the call's device, and holds scalars. It is contiguous, or else a matrix.
kcc_status operand_check(const Call *call, Operand operand);
kcc_status operand_check_matrix(const Call *call, Operand operand);

kcc_status operand_check_type(const Call *call, Operand operand, kcc_type type);
kcc_status operand_check_shape(const Call *call, Operand operand, kcc_shape shape);

// They share no memory; or, where work can be done in place, they may also coincide.
kcc_status operands_check_apart(const Call *call, Operand out, Operand in);
kcc_status operands_check_in_place(const Call *call, Operand out, Operand in);

bool tensors_coincide(const kcc_tensor *a, const kcc_tensor *b);

// The largest power of two, up to SECTOR, that divides the address and the length in bytes of every row.
int64_t matrix_alignment(const kcc_tensor *matrix);

static inline int64_t tensor_element_size(const kcc_tensor *tensor) {
    return (int64_t)kcc_type_size(kcc_tensor_type(tensor));
}

static inline int64_t tensor_count(const kcc_tensor *tensor) {
    return (int64_t)kcc_tensor_bytes(tensor) / tensor_element_size(tensor);
}

static inline int64_t tensor_extent(const kcc_tensor *tensor, int dimension) {
    return kcc_tensor_shape(tensor).extents[dimension];
}
