// What a kernel's integer slots are for, and what it tells of its block.
#pragma once

#include "image/expression.h"
#include "ir/analysis/loops.h"

typedef enum Role {
    ROLE_NONE,   // no integer that the caller chooses: a pointer, a float, or a tensor's stride
    ROLE_OTHER,  // an offset, a flag or a seed
    ROLE_LENGTH, // of a long loop, or of a row
    ROLE_ROW,    // of a row that is the thread's own, and that an outer loop reads again and again
    ROLE_LIMIT,  // to which some position is held, though the guards do not say so
    ROLE_WINDOW, // bounds a loop over a thread's neighbourhood
    ROLE_COUNT,  // the guards say that more of it needs more threads
    ROLE_BLOCK,  // the block's side
} Role;

typedef uint64_t SlotSet; // slots beyond its bits have no role but ROLE_OTHER
enum { SLOT_SET_SIZE = 64 };

// What an integer is computed from, through any arithmetic.
typedef struct Inputs {
    SlotSet slots;
    bool thread, block; // its position in the block, and in the grid
    // What it is a sum of, unscaled.
    bool adds_position;
    uint64_t adds_counters; // by the loop's place in Loops.all
} Inputs;

typedef struct Roles {
    IrFunction *kernel;
    const ImageKernel *general;
    Loops loops;
    Counter *counters; // as Loops.all
    Inputs *inputs;    // by value id
    Role *of;          // by slot
    bool spans_grid[3];
    bool has_sliding_window; // neighbours' windows overlap
    bool has_nested_lengths;
} Roles;

Roles roles_find(Arena *arena, IrFunction *kernel, const ImageKernel *general);

// Whether a slot with this role bounds the loop, which is given by its place in Loops.all.
bool roles_bound_loop(const Roles *roles, Role role, uint32_t index);

static inline const IrValue *without_resize(const IrValue *value) {
    while (ir_is(value, OP_RESIZE)) value = value->operands[0];
    return value;
}

static inline bool is_launch_value(const IrValue *value, IrLaunchKind kind) {
    value = without_resize(value);
    return value->op == IR_LAUNCH && value->as.launch.kind == kind;
}

// The two sides of `index < limit`, in any spelling, or of a bounds check. Both are NULL for anything else.
typedef struct Limit {
    const IrValue *index, *limit;
} Limit;

Limit limit_match(const IrValue *value);

// The slot that a value is, less anything or plus a constant; or -1.
int slot_match(const IrValue *value);

// The slots of the general kernel, packed, with these values for the integers.
ExpressionInputs inputs_pack(Arena *arena, const ImageKernel *general, const int64_t *slots,
                             const uint32_t block[3]);

// The threads that the guards ask for along each axis; zero where they do not say.
void guards_evaluate(Arena *arena, const ImageKernel *general, const int64_t *slots, const uint32_t block[3],
                     int64_t threads[3]);

typedef struct BlockGuess {
    uint32_t size[3];
} BlockGuess;

typedef Vec(BlockGuess) BlockGuesses;

// The likeliest first; only one where the kernel leaves no doubt. Finds the slots of ROLE_BLOCK too.
BlockGuesses blocks_guess(Arena *arena, Roles *roles);
