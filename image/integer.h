// Integer arithmetic of any width up to 64 bits. A value is held sign-extended, so a true bit is -1.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum IntegerOp {
#define INTEGER(id, text, groups) INTEGER_##id,
#include "image/integer.def"
#undef INTEGER
    INTEGER_OP_COUNT
} IntegerOp;
_Static_assert(INTEGER_ADD == 0 && INTEGER_EQ == 17 && INTEGER_TRUNC == 25, "manifests store these numbers");

// The groups that a row of integer.def or ir/ops.def can be in.
typedef enum OpGroup {
    OP_WRAPPING = 1 << 0, // add, sub, mul
    OP_QUOTIENT = 1 << 1,
    OP_REMAINDER = 1 << 2,
    OP_BITWISE = 1 << 3,
    OP_SHIFT = 1 << 4,
    OP_MIN_MAX = 1 << 5,
    OP_EQUALITY = 1 << 6,
    OP_ORDERING = 1 << 7,
    OP_RESIZE = 1 << 8,
    OP_FLOAT_ARITHMETIC = 1 << 9,
    OP_FLOAT_COMPARISON = 1 << 10,
    OP_FLOAT_CONVERSION = 1 << 11,
    OP_ADDRESS = 1 << 12,    // gives the address of an object or of a part of one
    OP_LOAD_STORE = 1 << 13, // of one value or of several
    OP_MEMORY = 1 << 14,     // reads or writes at its first operand
    OP_VOID = 1 << 15,       // never gives a value
    OP_COMMUTATIVE = 1 << 16,
    OP_SIGNED = 1 << 17, // of a division, a minimum, a maximum or an ordering
    OP_UNSIGNED = 1 << 18,

    OP_DIVISION = OP_QUOTIENT | OP_REMAINDER,
    OP_COMPARISON = OP_EQUALITY | OP_ORDERING,
    OP_INTEGER = OP_WRAPPING | OP_DIVISION | OP_BITWISE | OP_SHIFT | OP_MIN_MAX | OP_COMPARISON | OP_RESIZE,
    OP_FLOAT = OP_FLOAT_ARITHMETIC | OP_FLOAT_COMPARISON | OP_FLOAT_CONVERSION,
} OpGroup;

// Whether `op` is in any of `groups`.
static inline bool integer_op_is(IntegerOp op, unsigned groups) {
    static const unsigned rows[] = {
#define INTEGER(id, text, groups) groups,
#include "image/integer.def"
#undef INTEGER
    };
    return rows[op] & groups;
}

static inline bool integer_may_wrap(IntegerOp op) {
    return integer_op_is(op, OP_WRAPPING) || op == INTEGER_SHL || op == INTEGER_TRUNC;
}

static inline int64_t integer_wrap(uint64_t value, unsigned bits) {
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t integer_unsigned(int64_t value, unsigned bits) {
    return (uint64_t)value & UINT64_MAX >> (64 - bits);
}

// `bits` is the width of the operands, and `result_bits` that of the result. Conversions ignore `b`.
int64_t integer_evaluate(IntegerOp op, unsigned bits, unsigned result_bits, int64_t a, int64_t b);

// Adds, subtracts or multiplies, and gives the nearest result that 64 bits hold.
int64_t integer_saturate(IntegerOp op, int64_t a, int64_t b);
