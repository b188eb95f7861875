// Whether a kernel's threads may be regrouped into tiles at all. This holds whatever the plan.
#pragma once

#include "ir/ir.h"

typedef struct Legality {
    const char *obstacle; // why no tile is legal, or NULL
    bool needs_blocks;    // it has barriers or shared memory, so a hardware block must be a logical one
} Legality;

// The kernel is specialized, so its block and grid are known.
Legality legality_find(Arena *scratch, IrFunction *kernel);
