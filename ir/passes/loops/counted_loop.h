// Counted loops, and the indices that are affine in their counters. Such an index is `a * counter + b`, for
// invariant `a` and `b`, and no operation in it wraps. So it is monotonic, and in bounds throughout if it is
// in the first iteration and in the last.
#pragma once

#include "ir/passes/pass.h"

typedef struct CountedLoop {
    const Ranges *ranges;
    const Loop *loop;
    Counter counter;
} CountedLoop;

static inline bool counter_is_steady(const Counter *counter) {
    return ir_is_constant(counter->step) && counter->step->as.bits > INT32_MIN;
}

// Returns false unless the loop is sure to end at its header, after steps of a constant size.
bool counted_loop_find(CountedLoop *counted, const Ranges *ranges, const Loop *loop);

// Calls `change` for each innermost counted loop that has `effect`. Returns whether it changed any.
bool counted_loops_transform(Pass *pass, IrEffect effect, bool (*change)(CountedLoop *counted));

// Whether a check's extent is invariant and its index affine. Hoists their invariant parts.
bool check_is_affine(const CountedLoop *counted, IrValue *check);

// These emit, before the loop, the number of its last iteration, counting from zero, and the counter's value
// in that iteration. Neither means anything unless the loop runs.
IrValue *counted_last_iteration(const CountedLoop *counted, IrBuilder *builder);
IrValue *counted_last_counter(const CountedLoop *counted, IrBuilder *builder);
// For the index of an affine check: the i64 by which each iteration moves it, and its value at `counter`.
IrValue *counted_index_step(const CountedLoop *counted, IrBuilder *builder, IrValue *index);
IrValue *counted_index_at(const CountedLoop *counted, IrBuilder *builder, IrValue *index, IrValue *counter);

static inline bool counted_varies(const CountedLoop *counted, const IrValue *value) {
    return loop_contains(&counted->ranges->loops, counted->loop, value->block);
}

// Whether a block of the loop's own body runs in every iteration.
static inline bool counted_always_runs(const CountedLoop *counted, const IrBlock *block) {
    const Loops *loops = &counted->ranges->loops;
    return block != counted->loop->header && loop_around(loops, block) == counted->loop &&
           dominates(&loops->dominators, block, counted->loop->latch);
}
