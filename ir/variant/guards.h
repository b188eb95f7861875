// The tests at the top of a kernel that decide whether a thread works, such as `if (j > i) return;` or a mask
// around a loop. Where the interior cannot settle one, a tile would have to run that work lane by lane.
// Instead it goes on together if its lanes agree. Otherwise nothing has been written yet, so a scalar
// fallback can start each lane afresh.
#pragma once

#include "ir/analysis/uniformity.h"

// Flags as IR_ASSUMED_UNIFORM those that differ along the query's axes. Returns whether there are any.
bool guards_mark(Arena *scratch, IrFunction *body, UniformityQuery query);
