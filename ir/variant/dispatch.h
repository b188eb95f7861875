// The kernels that the hardware runs in place of the caller's. Each maps hardware threads to tiles of logical
// ones, and sends those in the interior to a body without guards and the rest to the general body.
#pragma once

#include "ir/variant/coarsen.h"
#include "ir/variant/plan.h"

typedef struct Dispatcher {
    Arena *scratch;
    const KernelAnalysis *analysis;
    const ImagePlan *plan; // legal, and with a tile
    IrFunction *general;   // dispatching consumes this body, and the interior's
    IrBuilder builder; // emits the new kernel, whose block and grid are set once a dispatcher returns true
} Dispatcher;

// For a kernel whose threads do not cooperate within a block.
bool dispatch_threads(Dispatcher *dispatch);

// For a kernel with barriers or shared memory.
bool dispatch_blocks(Dispatcher *dispatch);
