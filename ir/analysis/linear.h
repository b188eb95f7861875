// Sums of values with constant factors. Like intervals, they describe integers that never wrap.
#pragma once

#include "image/interval.h"
#include "ir/build.h"

static inline Interval interval_of_type(IrType type) { return interval_of_bits(ir_type_bits(type)); }
static inline bool interval_fits(Interval a, IrType type) {
    return interval_contains(interval_of_type(type), a);
}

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
// Puts another form in the place of an atom.
bool linear_substitute(Linear *form, IrValue *atom, const Linear *by);
bool linear_add_constant(Linear *form, Wide constant);
int64_t linear_factor_of(const Linear *form, const IrValue *atom);
// Whether `a` and `sign * b` differ only in their constants.
bool linear_is_parallel(const Linear *a, const Linear *b, int sign);
// Writes two numbers for each term, as part of a map's key. Returns their end.
int64_t *linear_terms_write(const Linear *form, int64_t *key);
// Emits the value of a form, in arithmetic that wraps at `type`.
IrValue *linear_emit(IrBuilder *builder, const Linear *form, IrType type);
uint64_t greatest_common_divisor(uint64_t a, uint64_t b);

// A bit for each atom. Forms that have an atom in common have a bit in common.
static inline uint64_t linear_atoms(const Linear *form) {
    uint64_t bits = 0;
    linear_each (term, form) bits |= (uint64_t)1 << term->atom->id % 64;
    return bits;
}
