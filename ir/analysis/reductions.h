// Array reductions: the arguments that a kernel only combines integers into, as a histogram does its bins.
#pragma once

#include "ir/analysis/accesses.h"

// All that touches the array's memory is a relaxed atomic of one operation and type, whose result is unused.
// The operation commutes and associates, so no thread can tell when, or in what groups, the updates are made.
typedef struct Reduction {
    IrValue *array;   // a parameter
    IrValues updates; // the atomics whose addresses are offsets from it
    IrAtomicOp op;
    IrType type;
    int64_t first, count; // the elements that they may reach; `count` is zero if nothing bounds it
} Reduction;

typedef Vec(Reduction) Reductions;

// There are none in a kernel whose threads order their accesses, or wait for each other.
Reductions reductions_find(const Accesses *accesses);

// How many elements of a reduction with this `count` a window of at most `most` holds.
static inline int64_t reduction_window(int64_t count, int64_t most) {
    return count && count < most ? count : most;
}
