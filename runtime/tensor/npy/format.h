// NumPy's .npy format: a magic string, a version, the header's length, a Python dictionary, and the packed
// data. Call these under error_guard.
#pragma once

#include "runtime/tensor/npy/dtype.h"
#include "support/file.h"

typedef struct NpyHeader {
    const char *descr; // as Python spells it, in UTF-8
    Dtype dtype;
    kcc_shape shape; // of rank 0 for a scalar
    bool is_column_major;
} NpyHeader;

size_t npy_count(const NpyHeader *header);

// The data comes in row-major order, in `scratch`.
kcc_status npy_read(Arena *arena, Arena *scratch, const char *path, NpyHeader *header, char **data);

// Makes a file's two parts from data in row-major order.
void npy_write(Arena *arena, const NpyHeader *header, const char *data, Bytes parts[2]);

// Zeroed room for the data. Fails where the host could never hold it.
kcc_status npy_allocate(Arena *arena, size_t count, size_t size, char **data);
