// Runs the first iterations of a loop ahead of it, with no tests. The loop itself stays to run the rest, so
// its values still reach their uses and no phi needs repair. It must leave only at its header.
#pragma once

#include "ir/clone.h"
#include "ir/passes/pass.h"

// Peels `rounds * copies` iterations, which the loop must be known to run: `copies` in a row, inside a new
// loop unless there is one round. `rounds` is an i64 from before the loop. Afterwards the loop has a new
// preheader. The result maps the instructions to their last copies.
Cloner loop_peel(const Ranges *ranges, Loop *loop, IrValue *rounds, uint32_t copies);

typedef struct PeelOptions {
    uint32_t unroll; // as in IrBlock, for the new loop; loop_peel gives it the old one's if `copies` is one
    void *context;
    // Each may be NULL. The first emits what precedes a round, and the second follows each copy in it.
    void (*round_begins)(void *context, IrBuilder *builder, IrValue *round);
    void (*copy_ends)(void *context, const Cloner *cloner, uint32_t copy);
} PeelOptions;

Cloner loop_peel_with(const Ranges *ranges, Loop *loop, IrValue *rounds, uint32_t copies,
                      PeelOptions options);

// Offers each loop to `split`, outer ones first, and none inside one that it has changed. Returns whether it
// changed any.
bool loops_split(Pass *pass, bool (*split)(Pass *pass, const Ranges *ranges, Loop *loop));
