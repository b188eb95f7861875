// Formulas: integers that depend only on the launch, and become the manifest's expressions. They are
// hash-consed, so equal formulas are one object. The arithmetic here saturates rather than wraps, and NULL
// stands for zero.
#pragma once

#include "ir/ir.h"

typedef enum Sign { SIGN_ANY, SIGN_NATURAL, SIGN_POSITIVE } Sign;

typedef struct Formula {
    ImageExpression expression; // without its operands
    const struct Formula *operands[3];
    Sign sign;
    bool reads_block, reads_grid; // it depends on blockDim, or on gridDim
    uint32_t depth;
} Formula;

typedef struct Formulas {
    Arena *arena;
    Map all;
} Formulas;

// The value of a count that the launch's arguments do not decide. The launch must then give it.
#define FORMULA_UNDECIDED INT64_MAX

static inline bool formula_is_literal(const Formula *formula) {
    return !formula || formula->expression.kind == IMAGE_LITERAL;
}
static inline int64_t formula_value(const Formula *literal) {
    return literal ? literal->expression.value : 0;
}
static inline bool formula_is_natural(const Formula *formula) {
    return !formula || formula->sign != SIGN_ANY;
}
static inline bool formula_is_negative(const Formula *formula) {
    return formula_is_literal(formula) && formula_value(formula) < 0;
}

// A leaf, or an operation that wraps as the kernel's does. `sign` is what the caller knows.
const Formula *formula_make(Formulas *formulas, ImageExpression expression, const Formula *const operands[3],
                            Sign sign);
const Formula *formula_literal(Formulas *formulas, int64_t value);
// Extends a formula of any width to 64 bits.
const Formula *formula_widen(Formulas *formulas, const Formula *formula, bool is_signed);

const Formula *formula_add(Formulas *formulas, const Formula *a, const Formula *b);
const Formula *formula_multiply(Formulas *formulas, const Formula *a, const Formula *b);
const Formula *formula_min(Formulas *formulas, const Formula *a, const Formula *b);
const Formula *formula_max(Formulas *formulas, const Formula *a, const Formula *b);

// `count` if `a` is at most `b`, and otherwise FORMULA_UNDECIDED.
const Formula *formula_provided(Formulas *formulas, const Formula *count, const Formula *a, const Formula *b);
// How many natural numbers n have `factor * n < limit`. The result is not positive if there are none.
const Formula *formula_count_below(Formulas *formulas, const Formula *factor, const Formula *limit);

// Appends a formula to a list, and returns its index; or 0 if the list would be too long. `indices` maps the
// formulas that are already in the list.
uint32_t formula_export(Formulas *formulas, Map *indices, const Formula *formula, Arena *arena,
                        ImageExpressions *list);
