// What the files of the guard analysis share. The analysis walks a kernel, and walks each helper again for
// each call. "Natural" means not negative.
#pragma once

#include "ir/analysis/dominators.h"
#include "ir/analysis/guards/formula.h"
#include "ir/analysis/uniformity.h"

enum { WARP_SIZE = 32 };
enum { DEEPEST_OPERAND = 64 }; // how far an expression is followed

// What is known of the threads that reach some point, along one axis. A thread's indices never change, so a
// test of them stays true for good. NULL means no bound.
typedef struct Bound {
    const Formula *threads; // globalIdx is below it
    // The block width beyond which more threads do no more work here; 1 if any width will do.
    const Formula *width;
    // A form that is negative here, and bounds this axis by others, as `x - y - 1` does.
    const struct Affine *below;
    // The extent that a bounds check has tested the index against; if it is zero, no thread gets here.
    const Formula *extent;
    bool is_tested;          // the index is tested against some limit, even one that cannot be solved
    const Formula *in_block; // threadIdx is below it
} Bound;

// The threads that reach some point of the kernel.
typedef struct Reach {
    Bound axes[3];
    bool is_dead; // no thread gets here
} Reach;

// The indices that a value is computed from. Dependences through memory are not followed.
typedef struct Sources {
    Axes thread; // threadIdx, other than as a part of globalIdx
    Axes grid;   // blockIdx or globalIdx
    Axes rising; // those of `grid` with which the value may grow; a remainder does not
    Axes global; // globalIdx, however it is spelled
    // It depends on how threads are grouped into blocks, and not only on globalIdx.
    bool shows_blocks;
    bool divides_thread; // threadIdx.x was divided, as it is to number a warp
} Sources;

typedef enum Index { INDEX_GLOBAL, INDEX_BLOCK, INDEX_THREAD, INDEX_COUNT } Index;

// (constant + the sum of factor * index + step * k) / divisor, for some natural k such as a loop's iteration.
typedef struct Affine {
    const Formula *constant, *factors[3][INDEX_COUNT], *step;
    const Formula *divisor; // NULL for none
    bool is_lower_bound;    // the true value may be greater: the form may be negative, and was zero-extended
} Affine;

typedef struct Frame Frame;

// What the analysis has found of one value.
typedef struct Note {
    Sources sources;
    // Whether `formula` and `affine` have been computed; either may still be NULL.
    bool has_formula, has_affine;
    const Formula *formula;
    const Affine *affine;
    Frame *callee;
    uint8_t flow, stored; // for warps.c: the FROM_ flags of the value, and of what a local holds
} Note;

typedef struct Analysis {
    Arena *arena;
    const IrFunction *kernel;
    Formulas formulas;
    bool *is_written; // by parameter: whether the kernel may write its copy of a struct; NULL until needed
} Analysis;

// The kernel, or one call of a helper.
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

// A value within one frame.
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

static inline bool is_counter(const IrValue *value) {
    return value->op == IR_PHI && value->block->predecessors.count == 2 && block_is_header(value->block);
}

// A counter's value for the next iteration, or for the first.
static inline Ref counter_operand(Ref counter, bool is_next) {
    const IrBlock *header = counter.value->block;
    bool latch = header->predecessors.items[1]->id >= header->id;
    return ref_operand(counter, latch == is_next);
}

// A key that is the same for every use of one shared array.
static inline uint64_t array_key(const IrValue *shared) {
    return shared->op == IR_GLOBAL ? (uintptr_t)shared->as.global : shared->as.memory.id;
}

// From launch_values.c.

// NULL unless the value is a function of the launch alone.
const Formula *formula_of(Ref ref);
const Formula *block_size_of(Analysis *analysis, uint32_t axis);

static inline bool is_small_literal(const Formula *formula) {
    enum { LARGEST_CONSTANT = 1 << 20 };
    return formula_is_literal(formula) && formula_value(formula) >= -LARGEST_CONSTANT &&
           formula_value(formula) <= LARGEST_CONSTANT;
}

// Zero unless the value is a small positive constant.
static inline int64_t small_positive_of(Ref ref) {
    const Formula *formula = formula_of(ref);
    return is_small_literal(formula) && formula_value(formula) > 0 ? formula_value(formula) : 0;
}

// From affine.c.

// NULL if the value has no such form.
const Affine *affine_of(Ref ref);
// Whether the form can never be negative.
bool affine_is_natural(const Affine *form);
// Adds `factor * other` to `sum`. Returns false if the result has no form.
bool affine_add(Analysis *analysis, Affine *sum, const Affine *other, const Formula *factor);

static inline bool affine_reads(const Affine *form, int axis) {
    return form->factors[axis][INDEX_GLOBAL] || form->factors[axis][INDEX_BLOCK] ||
           form->factors[axis][INDEX_THREAD];
}

// From sources.c.

// Follows a helper's parameter to its argument, and a call to its only result.
Ref ref_resolve(Ref ref);

static inline Ref ref_unextend(Ref ref) {
    for (ref = ref_resolve(ref); ir_is_extension(ref.value);) ref = ref_resolve(ref_operand(ref, 0));
    return ref;
}

// Computes an instruction's sources. Those of its operands must be noted first.
void sources_note(Ref instruction);
Sources sources_of(Ref ref);
Sources sources_of_operands(Ref instruction);
// Follows a pointer through its elements and across calls.
Ref pointer_root(Ref pointer);
// The stride in bytes of the subscript at this operand of an IR_ELEMENT, or zero if it is not a constant.
int64_t subscript_stride(const IrValue *element, uint32_t operand);
// Whether a pointer may lead to memory that outlives the block.
bool pointer_may_outlive_block(Ref pointer);

// From bounds.c.

// The threads that are in either set, and those that are in both.
Reach reach_join(Analysis *analysis, Reach a, const Reach *b);
Reach reach_meet(Analysis *analysis, Reach a, const Reach *b);
// Narrows `reach` to the threads in which `form` is negative.
void reach_limit(Analysis *analysis, Reach *reach, const Affine *form);
// Notes the extent that a bounds check tests a thread's index against.
void reach_check(Reach *reach, Ref check);
// Derives a bound for each axis that is limited only by other axes, as x is by `x <= y && y < N`.
Reach reach_close(Analysis *analysis, Reach reach);

// From reach.c.

// The threads that go from the end of `from` to `to`.
Reach reach_of_edge(Frame *frame, const IrBlock *from, const IrBlock *to);
// The threads of `reach` in which an i1 is true.
Reach reach_of_condition(Reach reach, Ref condition);

// From exchange.c.

// Along one axis, the work that threads may do for others of their block: loads from device memory at a
// thread's index, stores to shared memory, and comparisons whose result is used as a value.
typedef struct Exchange {
    const Formula *threads, *width; // the largest Bound.threads and Bound.width among those
    int64_t extent;                 // of the longest shared array that is filled at an unguarded threadIdx
    bool has_unbounded_load;        // some load at threadIdx has no guard on it
    bool adapts;                    // the kernel fits its work to blockDim
} Exchange;

void exchanges_note(Exchange exchanges[3], Ref instruction, const Reach *reach);
// The block width that a kernel needs if its threads cooperate, given `writers`, the bound of all its
// effects. NULL if nothing decides it.
const Formula *exchange_width(Analysis *analysis, const Exchange *exchange, const Bound *writers,
                              uint32_t axis);

// From counters.c.

// A term of an index that a loop multiplies or divides by a constant, such as `s` in the tree reduction `for
// (s = 64; s > 0; s /= 2) t[i] += t[i + s]`.
typedef struct Distance {
    Ref source; // the loop's counter, or a constant that it shifts; a NULL value for none
    // The factor of each iteration, and what the index divides the source by; zero if unknown.
    int64_t ratio, divisor;
    bool is_multiplied;
} Distance;

// The constant that an instruction's index stays below, or zero; -1 if that depends on blockDim or on memory.
int64_t index_limit(Ref instruction, Ref index);
Distance distance_find(Ref index);
// How many cells the tree combines. NULL if that depends on the block's size, or is not known.
const Formula *tree_span(Ref instruction, Distance distance);
// How many threads along x a test such as `threadIdx.x < distance` lets through at most. Not positive if
// unknown.
int64_t tree_threads(Ref instruction);

// A pointer that a loop moves by constant steps.
typedef struct PointerWalk {
    Ref start;    // a NULL value if no loop moves the pointer in that way
    int64_t step; // in bytes
    Ref limit;    // the pointer that the loop's test compares it with, or a NULL value
    bool reaches_limit;
    int64_t trips; // without a limit: as many as an integer counter of the loop allows, or zero
} PointerWalk;

PointerWalk pointer_walk_find(Ref instruction, Ref pointer);

// From shared_cells.c.

typedef struct SharedCells {
    Analysis *analysis;
    Map arrays, by_dimension;
    Vec(struct DimensionCells *) all;
    // By axis, a constraint on the block's width. It evaluates to FORMULA_UNDECIDED for a block that does not
    // suit the arrays, so that the launch must name one. For any other block it is 1. NULL means no
    // constraint.
    const Formula *widths[3];
} SharedCells;

void shared_cells_note(SharedCells *shared_cells, Ref instruction, const Reach *reach);
// Completes the widths, once every access is noted. Along `elementwise` axes each thread has its own result.
void shared_cells_compare(SharedCells *shared_cells, Axes elementwise);

// From warps.c.

// Follows the results of warp operations through all of a kernel's instructions.
void warp_results_trace(Analysis *analysis, const Refs *instructions);
// Whether an effect, or a store to shared memory, takes one warp's result for that of the whole block.
bool write_assumes_one_warp(Ref write, const Reach *reach);
