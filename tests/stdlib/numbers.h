// Tensors of any element type, seen from the host as long doubles, which hold every one of them exactly.
#pragma once

#include <kcc/algorithms.h>
#include <math.h>

#include "tests/harness/device.h"

typedef long double Number;

// The array is freed when its scope ends.
#define NUMBERS __attribute__((cleanup(numbers_cleanup))) Number *
void numbers_cleanup(Number **numbers);

// Zeros; and whole numbers from `low` to `high`, which differ from call to call but not from run to run.
Number *numbers_create(int64_t count);
Number *numbers_random(int64_t count, Number low, Number high);

int64_t shape_count(kcc_shape shape);

// A contiguous view that starts `skip` elements into its storage. Without `numbers` it holds UNTOUCHED.
enum { UNTOUCHED = 77 };
kcc_tensor *tensor_of(kcc_type type, kcc_shape shape, int64_t skip, const Number *numbers);

Number *tensor_numbers(const kcc_tensor *tensor);
Number tensor_first(const kcc_tensor *tensor);

// NaN matches NaN, and a zero must have the right sign.
void tensor_expect(const kcc_tensor *tensor, const Number *expected, const char *what);

// Sizes around the edges of warps and of tiles, ended by -1. A GPU gets those that fill it too.
const int64_t *test_sizes(void);
#define each_size(size) for (int64_t size, next_ = 0; (size = test_sizes()[next_]) >= 0; next_++)
