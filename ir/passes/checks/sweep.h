// The values that an index takes in a counted loop. One that only rises or only falls is in bounds throughout
// if it is in the first iteration and in the last.
#pragma once

#include "ir/passes/pass.h"

typedef struct Sweep {
    const Ranges *ranges;
    const Loop *loop;
    Counter counter;
} Sweep;

// Returns false unless the loop is sure to end at its header, after steps of a constant size.
bool sweep_begin(Sweep *sweep, const Ranges *ranges, const Loop *loop);

// Offers to `change` each innermost loop of that kind which has `effect`. Returns whether it changed any.
bool sweeps_change(Pass *pass, IrEffect effect, bool (*change)(Sweep *sweep));

// Whether a check's extent is invariant and its index only rises or only falls. Hoists their invariant parts.
bool sweep_covers(const Sweep *sweep, IrValue *check);

// These emit before the loop. The last iteration, which counts from zero, and the counter's value in it mean
// nothing unless the loop runs.
IrValue *sweep_last_iteration(const Sweep *sweep, IrBuilder *builder);
IrValue *sweep_last_counter(const Sweep *sweep, IrBuilder *builder);
// For the index of a covered check: the i64 by which each iteration moves it, and its value at `counter`.
IrValue *sweep_pace(const Sweep *sweep, IrBuilder *builder, IrValue *index);
IrValue *sweep_index_at(const Sweep *sweep, IrBuilder *builder, IrValue *index, IrValue *counter);

static inline bool sweep_varies(const Sweep *sweep, const IrValue *value) {
    return loop_contains(&sweep->ranges->loops, sweep->loop, value->block);
}

// Whether a block of the loop's own body runs in every iteration.
static inline bool sweep_always_runs(const Sweep *sweep, const IrBlock *block) {
    const Loops *loops = &sweep->ranges->loops;
    return block != sweep->loop->header && loop_around(loops, block) == sweep->loop &&
           dominates(&loops->dominators, block, sweep->loop->latch);
}
