#include "ir/float.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

int64_t float_to_bits(IrType type, double value) {
    int64_t bits = 0;
    if (type == IR_F32)
        memcpy(&bits, &(float){(float)value}, sizeof(float));
    else
        memcpy(&bits, &value, sizeof value);
    return bits;
}

double float_from_bits(IrType type, int64_t bits) {
    double f64;
    float f32;
    memcpy(&f64, &bits, sizeof f64);
    memcpy(&f32, &bits, sizeof f32);
    return type == IR_F32 ? f32 : f64;
}

double float_evaluate(IrOp op, double a, double b) {
    switch (op) {
    case IR_FADD: return a + b;
    case IR_FSUB: return a - b;
    case IR_FMUL: return a * b;
    case IR_FDIV: return a / b;
    case IR_FEQ: return a == b;
    case IR_FNE: return a != b;
    case IR_FLT: return a < b;
    default: assert(op == IR_FLE); return a <= b;
    }
}

int64_t float_to_integer(double value, unsigned bits, bool is_signed) {
    double limit = ldexp(1, (int)bits - is_signed);
    uint64_t largest = UINT64_MAX >> (64 - bits + is_signed);
    if (isnan(value) || (!is_signed && value <= 0)) return 0;
    if (fabs(value) >= limit) return (int64_t)(value > 0 ? largest : ~largest);
    return is_signed ? (int64_t)value : (int64_t)(uint64_t)value;
}

double float_from_integer(int64_t value, bool is_signed, bool is_for_double) {
    double nearest = is_signed ? (double)value : (double)(uint64_t)value;
    if (is_for_double || fabs(nearest) < 0x1p53) return nearest;
    // The low bits, which a double may not hold, become one sticky bit.
    const int64_t low = (1 << (64 - DBL_MANT_DIG)) - 1;
    return float_from_integer((value | ((value & low) + low)) & ~low, is_signed, true);
}
