// Runs the first iterations of a loop ahead of it, with no tests. The loop itself stays to run the rest, so
// its values still reach their uses and no phi needs repair. It must leave only at its header.
#pragma once

#include "ir/analysis/loops.h"

// Peels `rounds * copies` iterations, which the loop must be known to run: `copies` in a row, inside a new
// loop unless there is one round. `rounds` is an i64 from before the loop. Afterwards the loop has a new
// preheader.
void loop_peel(Arena *scratch, IrFunction *function, const Loops *loops, Loop *loop, IrValue *rounds,
               uint32_t copies);
