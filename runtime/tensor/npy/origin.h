// What a tensor's storage remembers of the file that it was loaded from, to be saved as it came.
#pragma once

#include "runtime/tensor/npy/mapping.h"

typedef struct Origin {
    Arena arena;      // holds all of this
    const char *path; // absolute; NULL for a stream
    NpyHeader header;
    Mapping mapping;
    Dtype held;       // a file's element, as the tensor has it
    kcc_type type;    // of the tensor
    kcc_shape shape;  // of the tensor
    int64_t lanes;    // its last extent if that lies within a file's element; else 1
    const char *data; // the file's, if it has fields that the tensor lacks
} Origin;

// Accepts NULL.
void origin_free(Origin *origin);
