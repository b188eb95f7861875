// The tests at the top of a kernel that decide whether a thread works, such as `if (j > i) return;` or a mask
// around a loop. Where the interior cannot decide one, a tile would have to run that work lane by lane.
// Instead the test is assumed to be uniform: a tile goes on together if its lanes agree, and otherwise takes
// a scalar fallback, which runs each lane from the start.
//
// That needs a test outside all loops, before which a thread has only read and checked. Doing so twice
// changes nothing, and a check that passed once passes again.
#pragma once

#include "ir/analysis/uniformity.h"

// Flags as IR_ASSUMED_UNIFORM such tests that vary along the query's axes. Returns whether there are any.
bool branches_assume_uniform(Arena *scratch, IrFunction *body, UniformityQuery query);
