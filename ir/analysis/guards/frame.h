// What the files of the guard analysis share. It walks a kernel, and each helper once for each call of it.
#pragma once

#include "ir/analysis/dominators.h"
#include "ir/analysis/guards/formula.h"
#include "ir/analysis/uniformity.h"

enum { WARP_SIZE = 32 };

// What is known of the threads that reach some point, along one axis. A thread's place never changes, so what
// was once tested of it stays true. NULL means no bound.
typedef struct Bound {
    const Formula *threads;     // globalIdx is below it
    const Formula *width;       // a wider block has no more work to do here; 1 if every width does the same
    const struct Affine *below; // is negative, and bounds this axis by the others, as in `x <= y`
    const Formula *extent;      // where this is not positive, a bounds check has stopped every thread
    bool is_tested;             // against some limit, if not one that the launch decides
    const Formula *in_block;    // threadIdx is below it
} Bound;

typedef struct Reach {
    Bound axes[3];
    bool is_dead; // no thread gets here
} Reach;

// What a value is computed from, memory aside.
typedef struct Sources {
    Axes thread; // threadIdx, other than as a part of globalIdx
    Axes grid;   // blockIdx or globalIdx
    Axes rising; // the same, and it may grow with them, unlike a remainder
    Axes global; // globalIdx, however it is spelled
    bool shows_blocks;
    bool counts_groups; // threadIdx was divided, as for the number of a warp
} Sources;

typedef enum Index { INDEX_GLOBAL, INDEX_BLOCK, INDEX_THREAD, INDEX_COUNT } Index;

// (constant + the sum of factor * index + step * k) / divisor, for some natural k such as a loop's iteration.
typedef struct Affine {
    const Formula *constant, *factors[3][INDEX_COUNT], *step;
    const Formula *divisor; // NULL for none
    bool may_be_more;       // it was read as unsigned where it may be negative
} Affine;

typedef struct Frame Frame;

typedef struct Note {
    Sources sources;
    bool has_formula, has_affine; // whether each was looked for
    const Formula *formula;
    const Affine *affine;
    Frame *callee;
    uint8_t flow, stored; // for warps.c: of the value, and of what a local holds
} Note;

typedef struct Analysis {
    Arena *arena;
    const IrFunction *kernel;
    Formulas formulas;
    bool *is_changed; // by parameter: whether the kernel may write its copy of a struct; NULL until needed
} Analysis;

struct Frame {
    Analysis *analysis;
    const IrFunction *function;
    Frame *caller; // NULL in the kernel
    const IrValue *call;
    IrValues returns;
    Note *notes;           // by value id
    Reach *at_end;         // by block id
    Dominators dominators; // once needed
};

typedef struct Ref {
    Frame *frame;
    const IrValue *value;
} Ref;

typedef Vec(Ref) Refs;

static inline const Dominators *frame_dominators(Frame *frame) {
    if (!frame->dominators.parent)
        frame->dominators = dominators_find(frame->analysis->arena, frame->function);
    return &frame->dominators;
}

static inline Ref ref_operand(Ref user, uint32_t index) {
    return (Ref){user.frame, user.value->operands[index]};
}

static inline bool block_is_header(const IrBlock *block) {
    vec_each (predecessor, &block->predecessors)
        if ((*predecessor)->id >= block->id) return true;
    return false;
}

static inline bool value_is_shared(const IrValue *value) {
    return value->op == IR_SHARED || (value->op == IR_GLOBAL && value->as.global->space == IR_SPACE_SHARED);
}

// The same for every use of one shared array.
static inline uint64_t array_key(const IrValue *shared) {
    return shared->op == IR_GLOBAL ? (uintptr_t)shared->as.global : shared->as.memory.id;
}

// From affine.c.

// Follows a helper's parameter to its argument, and a call to its only result.
Ref ref_resolve(Ref ref);
// Each returns NULL if the value has no such form.
const Formula *formula_of(Ref ref);
const Affine *affine_of(Ref ref);
const Formula *block_size_of(Analysis *analysis, uint32_t axis);
bool affine_is_natural(const Affine *form);
// Adds `factor * other` to `sum`. Returns false if the result has no form.
bool affine_add(Analysis *analysis, Affine *sum, const Affine *other, const Formula *factor);

static inline bool affine_reads(const Affine *form, int axis) {
    return form->factors[axis][INDEX_GLOBAL] || form->factors[axis][INDEX_BLOCK] ||
           form->factors[axis][INDEX_THREAD];
}

static inline bool is_small_literal(const Formula *formula) {
    enum { LARGEST_CONSTANT = 1 << 20 };
    return formula_is_literal(formula) && formula_value(formula) >= -LARGEST_CONSTANT &&
           formula_value(formula) <= LARGEST_CONSTANT;
}

// Zero unless the value is a small positive constant.
static inline int64_t count_of(Ref ref) {
    const Formula *formula = formula_of(ref);
    return is_small_literal(formula) && formula_value(formula) > 0 ? formula_value(formula) : 0;
}

static inline Ref ref_unextend(Ref ref) {
    for (ref = ref_resolve(ref); ir_is_extension(ref.value);) ref = ref_resolve(ref_operand(ref, 0));
    return ref;
}

// From sources.c.

// Those of an instruction's operands must be noted first.
void sources_note(Ref instruction);
Sources sources_of(Ref ref);
Sources sources_of_operands(Ref instruction);
// Follows a pointer through its elements and across calls.
Ref pointer_root(Ref pointer);
// Of the index that is this operand: in bytes, or zero where the launch decides it.
int64_t element_stride(const IrValue *element, uint32_t operand);
// Whether a pointer may lead to memory that outlives the block.
bool pointer_may_leave(Ref pointer);

// From reach.c.

// The threads that go from the end of `from` to `to`.
Reach reach_of_edge(Frame *frame, const IrBlock *from, const IrBlock *to);
// Those that find an i1 true, and those that pass a bounds check.
Reach reach_of_condition(Reach reach, Ref condition);
void reach_check(Reach *reach, Ref check);
Reach reach_join(Analysis *analysis, Reach a, const Reach *b);
// Bounds the axes that only other axes bound.
Reach reach_close(Analysis *analysis, Reach reach);

// From exchange.c.

// The loads at an index, the stores to shared memory and the tests that give a value, along one axis.
typedef struct Exchange {
    const Formula *threads, *width; // their largest bounds
    int64_t extent;                 // of the longest shared array that is filled at an unguarded threadIdx
    bool is_open;                   // a load at threadIdx has no width
    bool adapts;                    // the kernel fits its work to blockDim
} Exchange;

void exchanges_note(Exchange exchanges[3], Ref instruction, const Reach *reach);
// Widens the bound of all effects, for a kernel whose threads cooperate. NULL if nothing decides it.
const Formula *exchange_width(Analysis *analysis, const Exchange *exchange, const Bound *writers,
                              uint32_t axis);

// From counters.c.

// A part of an index that grows or shrinks by a ratio in a loop, as the distance between a tree's cells does.
typedef struct Distance {
    Ref source;             // the loop's counter, or a constant that it shifts; a NULL value for none
    int64_t ratio, divisor; // of each step, and of the source in the index; zero if unknown
    bool is_multiplied;
} Distance;

// The constant that an instruction's index stays below, or zero; -1 if the block's size or memory decides.
int64_t index_limit(Ref instruction, Ref index);
Distance distance_find(Ref index);

// A pointer that a loop moves by constant steps.
typedef struct PointerWalk {
    Ref start;    // a NULL value if the pointer is none
    int64_t step; // in bytes
    Ref limit;    // the pointer that the loop's test compares it with, or a NULL value
    bool reaches_limit;
    int64_t trips; // without a limit: as many as an integer counter of the loop allows, or zero
} PointerWalk;

PointerWalk pointer_walk_find(Ref instruction, Ref pointer);
// How many cells the tree combines. NULL if that follows the block, or is not known.
const Formula *tree_span(Ref instruction, Distance distance);
// How many threads along x a test such as `threadIdx.x < distance` lets through at most. Not positive if
// unknown.
int64_t tree_threads(Ref instruction);

// From shared_cells.c.

typedef struct SharedCells {
    Analysis *analysis;
    Map arrays, by_dimension;
    Vec(struct DimensionCells *) all;
    // By axis, the least width of a block. It is open, so that the launch must name one, if the block at hand
    // does not suit the arrays. Otherwise it asks for nothing: 1, or NULL.
    const Formula *widths[3];
} SharedCells;

void shared_cells_note(SharedCells *shared_cells, Ref instruction, const Reach *reach);
// Completes the widths, once every access is noted. Along `elementwise` axes each thread has its own result.
void shared_cells_compare(SharedCells *shared_cells, Axes elementwise);

// From warps.c.

// Follows the results of warp operations through all of a kernel's instructions.
void warp_results_trace(Analysis *analysis, const Refs *instructions);
// For an effect, or a store to shared memory.
bool write_assumes_one_warp(Ref write, const Reach *reach);
