// A tensor's contents in host memory, packed, and its elements as numbers.
#pragma once

#include <kcc.h>
#include <stdio.h>

#include "support/arena.h"

typedef struct Array {
    kcc_type type;
    kcc_shape shape;
    unsigned char *bytes;
} Array;

size_t array_count(const Array *array);

// Zeroed.
Array array_create(Arena *arena, kcc_type type, kcc_shape shape);
Array array_download(Arena *arena, const kcc_tensor *tensor);

// Prints `name = [...]`, without the middle of long dimensions if the array is large.
void array_print(const Array *array, const kcc_parameter *parameter);

static inline bool type_is_number(kcc_type type) { return type >= KCC_BOOL && type <= KCC_F64; }
// A long double holds every value of every element type exactly.
long double element_load(kcc_type type, const void *bytes);

// Returns false if an integer type cannot hold the value, or if it is beyond the range of a float type.
bool element_store(kcc_type type, void *bytes, long double value);
