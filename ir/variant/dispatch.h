// The kernels that the hardware runs in place of the caller's. Each maps hardware threads to tiles of logical
// ones, and sends those in the interior to a body without guards and the rest to the general body.
#pragma once

#include "ir/variant/coarsen.h"
#include "ir/variant/plan.h"

typedef struct Dispatch {
    Arena *scratch;
    const KernelAnalysis *analysis;
    const ImagePlan *plan; // legal, and with a tile
    IrFunction *general;   // used up, as is the interior's body
    IrBuilder builder;     // in the new kernel, which has its sizes once a dispatcher returns true
} Dispatch;

// For a kernel that never notices its blocks. The hardware grid is a line: first blocks of single threads for
// the borders, then blocks of tiles for the interior.
bool dispatch_free(Dispatch *dispatch);

// For a kernel with barriers or shared memory. Each block shrinks by the tile, and may stand for several
// along x.
bool dispatch_blocks(Dispatch *dispatch);
