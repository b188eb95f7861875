// The tests at the top of a kernel that send some threads home, such as `if (j > i) return;`. Where the
// interior cannot settle one, a tile would have to run all that follows lane by lane. Instead it goes on
// together if all its lanes pass. Otherwise nothing has been written yet, so it can retreat and start each
// lane afresh.
#pragma once

#include "ir/analysis/variance.h"

// Flags as IR_AGREED those that differ along the query's axes. Returns whether there are any.
bool guards_mark(Arena *scratch, IrFunction *body, VarianceQuery query);

// Whether the kernel goes on when the condition of a guard's block is true.
bool guard_passes_if_true(const IrBlock *block);
