// What is known of each integer: an interval, its low zero bits, and the linear form that it equals. A value
// has a form only where its arithmetic is proved not to wrap; any other value is an atom, whose form is just
// itself. Branches and checks add facts, from which ir/analysis/prover.c derives more. One walk finds it all:
// a loop's counter gets its interval from the header's test, and other loop-carried values get none.
#pragma once

#include "ir/analysis/linear.h"
#include "ir/analysis/loops.h"

// The fact `form >= 0`. Facts are listed from the latest back, and a block shares the tail of its list with
// its dominators.
typedef struct Fact {
    const struct Fact *next;
    uint64_t atoms; // linear_atoms of the form, by which a search skips most facts
    Linear form;
} Fact;

typedef struct Range {
    Interval interval; // a true i1 is -1, and so is a check that cannot fail
    Linear form;
    unsigned zeros;
    bool never_wraps;    // proved of an add, sub or mul, or of a loop's counter
    IrValue *same;       // an operand that it always equals, or NULL
    const Fact *context; // the facts that hold where the instruction runs
    const Fact *own;     // the facts about an atom that hold wherever it is used
} Range;

// All the threads of a kernel whose block and grid are known.
static inline Box box_of_launch(const IrFunction *kernel) {
    return box_of_grid(kernel->grid_size, kernel->block_size);
}

typedef struct Ranges {
    Arena *arena;
    IrFunction *function;
    const Box *box; // or NULL for the whole grid
    Loops loops;
    Range **values; // by id
    uint32_t count;
    const Fact **at_end; // by block id
    Map *products;       // of a symbolic variant: see product_relate
} Ranges;

Ranges ranges_find(Arena *arena, IrFunction *function, const Box *box);
// Works for any value. Nothing is known of an instruction made since the analysis.
const Range *range_of(const Ranges *ranges, IrValue *value);

// The least and the most times that a loop's test passes. `low` is -1 if they are unknown.
Interval ranges_trip_count(const Ranges *ranges, const Loop *loop);
// For estimates: the largest trip count, or a guess where nothing bounds it.
uint32_t ranges_expected_trips(const Ranges *ranges, const Loop *loop);

// From ir/analysis/prover.c.

typedef enum Truth { TRUTH_UNKNOWN, TRUTH_FALSE, TRUTH_TRUE } Truth;

Interval form_interval(const Ranges *ranges, const Linear *form, const Fact *context);
// How many low bits are zero in the sum of a form's terms, leaving out its constant.
unsigned form_zeros(const Ranges *ranges, const Linear *form);
Interval interval_at(const Ranges *ranges, IrValue *value, const Fact *context);
// Whether `form + constant` is surely not negative.
bool prove_form(const Ranges *ranges, const Linear *form, Wide constant, const Fact *context);
// Whether `b - a` is surely at least `gap`. NULL stands for zero.
bool prove_gap(const Ranges *ranges, IrValue *a, IrValue *b, int64_t gap, const Fact *context);
Truth prove_comparison(const Ranges *ranges, IrOp op, IrValue *a, IrValue *b, const Fact *context);

// Each returns `context` with more facts.
const Fact *assume_form(const Ranges *ranges, const Linear *form, Wide constant, const Fact *context);
const Fact *assume_gap(const Ranges *ranges, IrValue *a, IrValue *b, int64_t gap, const Fact *context);
const Fact *assume_comparison(const Ranges *ranges, IrOp op, IrValue *a, IrValue *b, const Fact *context);
const Fact *assume_condition(const Ranges *ranges, IrValue *condition, bool truth, const Fact *context);

// From ir/analysis/transfer.c: the range of an integer instruction that is no phi, from those of its
// operands.
void range_transfer(const Ranges *ranges, IrValue *value, Range *range);
