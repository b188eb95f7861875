// Folds the float operations that are correctly rounded, and so give the same bits here as on any device. An
// operation on floats may be done in double: rounding twice is harmless for + - * / and sqrt (Figueroa,
// 1995).
#include "ir/passes/scalar/fold.h"

#include <math.h>
#include <string.h>

static double constant_number(const IrValue *constant) {
    double number;
    float single;
    memcpy(&number, &constant->as.bits, sizeof number);
    memcpy(&single, &(int32_t){(int32_t)constant->as.bits}, sizeof single);
    return constant->type == IR_F32 ? single : number;
}

static int64_t saturated(double number, unsigned bits, bool is_signed) {
    double limit = ldexp(1, (int)bits - is_signed);
    uint64_t largest = UINT64_MAX >> (64 - bits + is_signed);
    if (isnan(number) || (!is_signed && number <= 0)) return 0;
    if (number >= limit || number <= -limit) return (int64_t)(number > 0 ? largest : ~largest);
    return is_signed ? (int64_t)number : (int64_t)(uint64_t)number;
}

static double converted(const IrValue *value) {
    const IrValue *integer = value->operands[0];
    uint64_t bits = integer_unsigned(integer->as.bits, ir_type_bits(integer->type));
    if (value->type == IR_F32) return value->op == IR_STOF ? (float)integer->as.bits : (float)bits;
    return value->op == IR_STOF ? (double)integer->as.bits : (double)bits;
}

static IrValue *constants_fold(IrFunction *function, const IrValue *value) {
    double x[3] = {0};
    for (uint32_t i = 0; i < value->operand_count; i++) x[i] = constant_number(value->operands[i]);
    IrType type = value->type;
    int64_t bits = value->operands[0]->as.bits;
    switch (value->op) {
    case IR_FADD: return ir_float(function, type, x[0] + x[1]);
    case IR_FSUB: return ir_float(function, type, x[0] - x[1]);
    case IR_FMUL: return ir_float(function, type, x[0] * x[1]);
    case IR_FDIV: return ir_float(function, type, x[0] / x[1]);
    case IR_FMA:
        return ir_float(function, type,
                        type == IR_F32 ? fmaf((float)x[0], (float)x[1], (float)x[2]) : fma(x[0], x[1], x[2]));
    case IR_FNEG: return ir_constant(function, type, bits ^ (int64_t)(1ULL << (ir_type_bits(type) - 1)));
    case IR_FEQ: return ir_constant(function, type, x[0] == x[1]);
    case IR_FNE: return ir_constant(function, type, x[0] != x[1]);
    case IR_FLT: return ir_constant(function, type, x[0] < x[1]);
    case IR_FLE: return ir_constant(function, type, x[0] <= x[1]);
    case IR_FCONVERT: return ir_float(function, type, x[0]);
    case IR_FTOS:
    case IR_FTOU:
        return ir_constant(function, type, saturated(x[0], ir_type_bits(type), value->op == IR_FTOS));
    case IR_BITCAST: return ir_constant(function, type, bits);
    default: return ir_float(function, type, converted(value));
    }
}

IrValue *fold_float(IrBuilder *builder, IrValue *value) {
    bool all_constant = true;
    ir_each_operand (operand, value) all_constant &= ir_is_constant(*operand);
    if (all_constant) return constants_fold(builder->function, value);
    // libNVVM would fold this too, but then misjudge comparisons of what follows from it.
    ir_each_operand (operand, value)
        if (value->op >= IR_FADD && value->op <= IR_FMA && ir_is_constant(*operand) &&
            isnan(constant_number(*operand)))
            return ir_float(builder->function, value->type, NAN);
    IrValue *inner = value->operands[0];
    bool undoes = value->op == inner->op && (value->op == IR_BITCAST || value->op == IR_FNEG ||
                                             (value->op == IR_FCONVERT && value->type == IR_F32));
    return undoes && inner->operands[0]->type == value->type ? inner->operands[0] : NULL;
}

IrValue *fold_builtin(IrFunction *function, const IrValue *call) {
    static double (*const exact[BUILTIN_COUNT])(double) = {
        [BUILTIN_SQRTF] = sqrt,   [BUILTIN_SQRT] = sqrt,   [BUILTIN_FABSF] = fabs, [BUILTIN_FABS] = fabs,
        [BUILTIN_FLOORF] = floor, [BUILTIN_FLOOR] = floor, [BUILTIN_CEILF] = ceil, [BUILTIN_CEIL] = ceil};
    if (!exact[call->as.builtin] || !ir_is_constant(call->operands[0])) return NULL;
    return ir_float(function, call->type, exact[call->as.builtin](constant_number(call->operands[0])));
}
