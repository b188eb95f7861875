// Peeling for alignment. Where each thread writes a row of its own, and rows may start anywhere, the stores
// of an unrolled loop cannot merge. They can once the few iterations before the row's first aligned element
// have run by themselves.
#pragma once

#include "ir/passes/loops/unrolling.h"

enum { LEAST_ALIGNED_ROW = 64 }; // in elements; a shorter row is not worth it

typedef struct RowAlignment {
    Linear first;     // the index, from an aligned base, of the element that the first iteration writes
    int64_t elements; // of the widest access; fewer iterations than this are peeled
} RowAlignment;

// Returns false unless every iteration writes the next element of such a row.
bool row_alignment_find(RowAlignment *row, const Ranges *ranges, const Loop *loop);

// The loop must be known to run `elements - 1` iterations. The range analysis then sees that the rest starts
// at an aligned element.
void row_align(const RowAlignment *row, const Unroller *unroller, Loop *loop);
