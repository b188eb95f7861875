// What C's binary operators compute on integers, for #if and for the checker.
#pragma once

#include "frontend/lexer/token.h"
#include "image/integer.h"

typedef struct Operator {
    // `a > b` is COMPARES_REVERSED: it is computed as `b < a`.
    enum { NOT_BINARY, TAKES_NUMBERS, TAKES_INTEGERS, SHIFTS, COMPARES, COMPARES_REVERSED } class;
    IntegerOp for_signed, for_unsigned;
    TokenKind assigns; // the operator within a compound assignment
} Operator;

// `&&`, `||` and the comma only order their operands, so they have no rows.
extern const Operator binary_operators[TOKEN_KIND_COUNT];
