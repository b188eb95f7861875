// Natural loops. Finding them also gives each a preheader and a single latch.
#pragma once

#include "ir/analysis/dominators.h"
#include "ir/build.h"

typedef struct Loop Loop;

struct Loop {
    IrBlock *header, *preheader, *latch;
    IrBlocks blocks; // in reverse postorder, so the header is first; those of inner loops too
    Loop *parent;
    uint32_t depth;        // 1 for an outermost loop
    uint32_t height;       // 1 for an innermost loop
    uint32_t size;         // in instructions
    unsigned effects;      // of all its instructions
    bool leaves_at_header; // the header has the loop's only exit
};

typedef struct Loops {
    Vec(Loop *) all; // each before the loop around it
    Loop **around;   // by block id: the innermost loop, or NULL
    uint32_t block_count;
    Dominators dominators;
    bool is_irreducible; // some cycle can be entered in two places, and is not among `all`
} Loops;

Loops loops_find(Arena *arena, IrFunction *function);
// The header of a loop that nests more than `most` deep, or NULL. It stops at the first such loop, so it is
// quick where loops_find would not be.
const IrBlock *loops_find_too_deep(Arena *arena, IrFunction *function, uint32_t most);

// Blocks made since the loops were found, and NULL, are in none.
Loop *loop_around(const Loops *loops, const IrBlock *block);
bool loop_contains(const Loops *loops, const Loop *loop, const IrBlock *block);

// Moves the pure instructions that compute `value` to the preheader. Returns false, and moves nothing, if it
// may differ between iterations.
bool loop_hoist(const Loops *loops, const Loop *loop, IrValue *value);

// If `phi` is an induction variable of the loop, returns what each iteration adds to it: an invariant
// integer, or for a pointer a constant number of bytes. Otherwise returns NULL.
IrValue *loop_step_of(IrFunction *function, const Loops *loops, const Loop *loop, IrValue *phi);

// The header's test, as `phi op bound` or, if `is_reversed`, `bound op phi`: the loop runs while it holds.
typedef struct Counter {
    IrValue *phi, *start, *step, *bound;
    IrOp op;
    bool is_reversed;
} Counter;

// `phi` is NULL if the header does not compare an induction variable with an invariant bound.
Counter loop_counter(IrFunction *function, const Loops *loops, const Loop *loop);

// Emits the test for another value of the counter.
IrValue *counter_test(IrBuilder *builder, const Counter *counter, IrValue *value);

// Puts a new block on the edge by which a loop leaves its header, and returns it.
IrBlock *loop_exit_new(IrFunction *function, const Loops *loops, const Loop *loop);

// Whether the loop goes on when the condition of the header's branch is true.
static inline bool loop_stays_if_true(const Loops *loops, const Loop *loop) {
    return loop_contains(loops, loop, loop->header->successors[0]);
}

static inline bool loop_leaves_from(const Loops *loops, const Loop *loop, const IrBlock *block) {
    ir_each_successor (successor, block)
        if (!loop_contains(loops, loop, successor)) return true;
    return false;
}
