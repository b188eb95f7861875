// Runs the first iterations of a loop ahead of it, with no tests. The loop itself stays to run the rest, so
// its values still reach their uses and no phi needs repair. It must leave only at its header.
#pragma once

#include "ir/clone.h"
#include "ir/passes/pass.h"

// Peels `rounds * copies` iterations, which the loop must be known to run: `copies` in a row, inside a new
// loop unless there is one round. `rounds` is an i64 from before the loop. Afterwards the loop has a new
// preheader. The result maps the instructions to their last copies.
Cloner loop_peel(const Ranges *ranges, Loop *loop, IrValue *rounds, uint32_t copies);

// The same, with an IrBlock.unroll for the new loop. By default it has the old one's if `copies` is one.
Cloner loop_peel_with_hint(const Ranges *ranges, Loop *loop, IrValue *rounds, uint32_t copies,
                           uint32_t unroll);

// Offers each loop to `split`, outer ones first, and none inside one that it has changed. Returns whether it
// changed any.
bool loops_split(Pass *pass, bool (*split)(Pass *pass, const Ranges *ranges, Loop *loop));
