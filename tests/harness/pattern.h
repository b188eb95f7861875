// Sources of any size, for the tests of limits and for the benchmark of scaling.
#pragma once

#include "support/text.h"

// Writes `pattern`, with `count` copies of each part that stands between backquotes. In such a part, @ is the
// copy's number from 0, and $ is one more. Elsewhere @ is `count`.
void pattern_expand(Text *text, const char *pattern, size_t count);

// A kernel around some statements, which have a tensor `a` of N ints, an index `i` and two ints, `x` and `n`.
#define PATTERN_KERNEL(statements)                                                                           \
    "[kernel] void k(const int a[N], int out[N], int n) {\n"                                                 \
    "long i = globalIdx.x;\nint x = a[i];\n" statements "\nout[i] = x;\n}\n"
