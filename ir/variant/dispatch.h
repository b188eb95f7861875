// The kernels that the hardware runs in place of the caller's. Each maps hardware threads to tiles of logical
// ones, and sends those in the interior to a body without guards and the rest to the general body. The
// numbers of that map (image/tiling.h) are constants in an exact variant, and derived parameters in a
// symbolic one.
#pragma once

#include "image/tiling.h"
#include "ir/variant/coarsen.h"
#include "ir/variant/plan.h"

typedef struct Dispatcher {
    Arena *scratch;
    Domain *domain;        // or NULL
    const ImagePlan *plan; // legal, and with a tile
    TilingLayout layout;
    Tiling tiling;                  // of the example launch
    IrFunction *general, *interior; // dispatching consumes these bodies
    IrBuilder builder;              // emits the new kernel
} Dispatcher;

// Returns the kernel that runs the plan's tiles, or NULL if they turn out not to be legal.
IrFunction *kernel_dispatch(const Pass *pass, const KernelAnalysis *analysis, const ImagePlan *plan);

// Whether the numbers of an axis are the same in every launch.
static inline bool dispatch_is_fixed(const Dispatcher *dispatch, int axis) {
    return !dispatch->domain ||
           (Wide)dispatch->general->grid_size[axis] * dispatch->general->block_size[axis] == 1;
}

// Whether every launch has one thread along an axis.
static inline bool dispatch_is_single(const Dispatcher *dispatch, int axis) {
    return dispatch_is_fixed(dispatch, axis) && dispatch->tiling.numbers[axis][TILING_THREADS] == 1;
}

// Each gives an i64. The result of dispatch_index is a thread's index or less, so it is small in a symbolic
// variant.
IrValue *dispatch_number(Dispatcher *dispatch, int axis, TilingNumber number);
IrValue *dispatch_index(Dispatcher *dispatch, IrOp op, IrValue *a, IrValue *b);

// A tile of this size, whose lanes are still to be filled in.
Tile dispatch_tile(Dispatcher *dispatch, uint32_t width, uint32_t height);

// For a kernel whose threads do not cooperate within a block.
bool dispatch_threads(Dispatcher *dispatch);

// For a kernel with barriers or shared memory.
bool dispatch_blocks(Dispatcher *dispatch);
