// Which values differ between threads, and along which axes. Over a block this is the classic uniformity
// analysis; over a tile it tells coarsening what the logical threads can share.
#pragma once

#include "ir/analysis/dominators.h"

typedef uint8_t Axes; // bit 0 is x

// The code from the end of `entry` to the start of `exit`, through which threads take different paths.
typedef struct Divergence {
    IrBlock *entry, *exit; // no exit: the paths never meet
    Axes axes;
} Divergence;

typedef struct UniformityQuery {
    Axes axes;       // the axes along which the threads are compared
    Axes block_axes; // those along which they may lie in different blocks
    // Widens each divergence until only `entry` leads into it, and gives it the axes of everything inside, so
    // that it can run once for each thread.
    bool self_contained;
} UniformityQuery;

typedef struct Uniformity {
    UniformityQuery query;
    Axes *values;        // by value id; use varying_axes
    Divergence **within; // by block id: the outermost divergence around the block, or NULL
} Uniformity;

Uniformity uniformity_find(Arena *arena, const IrFunction *function, UniformityQuery query);
Axes varying_axes(const Uniformity *uniformity, const IrValue *value);
