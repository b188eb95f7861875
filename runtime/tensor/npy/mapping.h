// Where each scalar of a file's element goes in a tensor's, and the conversion both ways. Call these under
// error_guard.
#pragma once

#include "runtime/tensor/npy/format.h"

// Scalars that follow one another on both sides.
typedef struct Span {
    const char *path; // for messages: "", or ".origin.x"
    size_t count;
    size_t file_offset, tensor_offset;
    kcc_type file_type, tensor_type;
    bool is_big_endian;
} Span;

typedef struct Mapping {
    size_t file_size, tensor_size; // of one element
    Vec(Span) spans;
    bool is_partial; // the file has fields that the tensor lacks
} Mapping;

// Matches fields by their names.
kcc_status mapping_build(Arena *arena, const Dtype *stored, const Dtype *held, Mapping *mapping);

// Whether the bytes are the same on both sides.
bool mapping_is_identity(const Mapping *mapping);

// Whether the file can hold whatever the tensor can.
bool mapping_can_store_all(const Mapping *mapping);

// Rounds to floats, and fails at the first value that is out of range, or is a fraction bound for an integer.
kcc_status mapping_load(Arena *scratch, const Mapping *mapping, kcc_shape shape, const char *file,
                        char *tensor);

// Fails at the first value that the file cannot hold exactly. With `keeps`, a value in `file` stays as it is
// if it loads as the tensor's.
kcc_status mapping_store(Arena *scratch, const Mapping *mapping, kcc_shape shape, const char *tensor,
                         char *file, bool keeps);
