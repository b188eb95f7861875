// Floating-point arithmetic on constants, for the checker and the passes alike. It has only the operations
// that are correctly rounded, and so give the same bits here as on any device. A value is held as a double.
#pragma once

#include "ir/ir.h"

// `type` is IR_F32 or IR_F64. The first rounds to nearest.
int64_t float_to_bits(IrType type, double value);
double float_from_bits(IrType type, int64_t bits);

// Applies fadd, fsub, fmul, fdiv or a comparison, which gives 0 or 1. The caller rounds the result to its
// type. Rounding twice is harmless here, since a double has over twice the digits of any other type
// (Figueroa, 1995).
double float_evaluate(IrOp op, double a, double b);

// Rounds toward zero and saturates at `bits`. NaN gives 0.
int64_t float_to_integer(double value, unsigned bits, bool is_signed);

// For a type narrower than double, the result is rounded to odd, so that the caller's rounding to that type
// gives what a single rounding would.
double float_from_integer(int64_t value, bool is_signed, bool is_for_double);
