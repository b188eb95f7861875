// Intervals, and sums of values with constant factors. Both describe mathematical integers, which never wrap.
#pragma once

#include "ir/build.h"

typedef __int128 Wide;

typedef struct Interval {
    Wide low, high; // both included; empty in code that never runs
} Interval;

static inline Wide wide_min(Wide a, Wide b) { return a < b ? a : b; }
static inline Wide wide_max(Wide a, Wide b) { return a > b ? a : b; }
// `divisor` is positive.
static inline Wide wide_floor(Wide a, Wide divisor) { return a / divisor - (a % divisor < 0); }
static inline Wide wide_ceiling(Wide a, Wide divisor) { return -wide_floor(-a, divisor); }

static inline Interval interval_of_type(IrType type) {
    Wide half = (Wide)1 << (ir_type_bits(type) - 1);
    return (Interval){-half, half - 1};
}
static inline Interval interval_meet(Interval a, Interval b) {
    return (Interval){wide_max(a.low, b.low), wide_min(a.high, b.high)};
}
static inline Interval interval_join(Interval a, Interval b) {
    return (Interval){wide_min(a.low, b.low), wide_max(a.high, b.high)};
}
static inline bool interval_fits(Interval a, IrType type) {
    Interval all = interval_of_type(type);
    return a.low >= all.low && a.high <= all.high;
}
// The ends of both intervals must fit 64 bits.
Interval interval_multiply(Interval a, Interval b);

enum { LINEAR_MAX_TERMS = 8 };

typedef struct Term {
    IrValue *atom; // read as signed
    int64_t factor;
} Term;

// Factors stay below 2^56, so that no sum of terms overflows a Wide.
typedef struct Linear {
    int64_t constant;
    uint32_t count;
    Term terms[LINEAR_MAX_TERMS]; // by rising id; no factor is zero
} Linear;

#define linear_each(term, form)                                                                              \
    for (const Term *term = (form)->terms; term < (form)->terms + (form)->count; term++)

// Sets `*sum`, which may be an operand, to `a_factor * a + b_factor * b`. Returns false if that is too large.
bool linear_combine(Linear *sum, const Linear *a, int64_t a_factor, const Linear *b, int64_t b_factor);
bool linear_add_constant(Linear *form, Wide constant);
int64_t linear_factor_of(const Linear *form, const IrValue *atom);
// Whether `a` and `sign * b` differ only in their constants.
bool linear_is_parallel(const Linear *a, const Linear *b, int sign);
// Emits the value of a form, in arithmetic that wraps at `type`.
IrValue *linear_emit(IrBuilder *builder, const Linear *form, IrType type);
uint64_t greatest_common_divisor(uint64_t a, uint64_t b);

// A bit for each atom. Forms that have an atom in common have a bit in common.
static inline uint64_t linear_atoms(const Linear *form) {
    uint64_t bits = 0;
    linear_each (term, form) bits |= (uint64_t)1 << term->atom->id % 64;
    return bits;
}
