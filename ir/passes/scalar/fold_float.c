// Folds floating-point operations on constants, and removes pairs of operations that cancel exactly.
#include "ir/float.h"
#include "ir/passes/scalar/fold.h"

#include <math.h>

static double constant_number(const IrValue *constant) {
    return float_from_bits(constant->type, constant->as.bits);
}

static IrValue *constants_fold(IrFunction *function, const IrValue *value) {
    double x[3] = {0};
    for (uint32_t i = 0; i < value->operand_count; i++) x[i] = constant_number(value->operands[i]);
    IrType type = value->type;
    IrOp op = value->op;
    int64_t bits = value->operands[0]->as.bits;
    switch (op) {
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV: return ir_float(function, type, float_evaluate(op, x[0], x[1]));
    case IR_FMA:
        return ir_float(function, type,
                        type == IR_F32 ? fmaf((float)x[0], (float)x[1], (float)x[2]) : fma(x[0], x[1], x[2]));
    case IR_FNEG: return ir_constant(function, type, bits ^ (int64_t)(1ULL << (ir_type_bits(type) - 1)));
    case IR_FCONVERT: return ir_float(function, type, x[0]);
    case IR_FTOS:
    case IR_FTOU:
        return ir_constant(function, type, float_to_integer(x[0], ir_type_bits(type), op == IR_FTOS));
    case IR_UTOF:
        bits = (int64_t)integer_unsigned(bits, ir_type_bits(value->operands[0]->type)); // fall through
    case IR_STOF: return ir_float(function, type, float_from_integer(bits, op == IR_STOF, type == IR_F64));
    case IR_BITCAST: return ir_constant(function, type, bits);
    default: return ir_constant(function, type, float_evaluate(op, x[0], x[1]) != 0);
    }
}

IrValue *fold_float(IrBuilder *builder, IrValue *value) {
    bool all_constant = true;
    ir_each_operand (operand, value) all_constant &= ir_is_constant(*operand);
    if (all_constant) return constants_fold(builder->function, value);
    // An operation on a NaN gives NaN. If libNVVM folds that, it may take the result to equal itself.
    ir_each_operand (operand, value)
        if (ir_is(value, OP_FLOAT_ARITHMETIC) && ir_is_constant(*operand) && isnan(constant_number(*operand)))
            return ir_float(builder->function, value->type, NAN);
    IrValue *inner = value->operands[0];
    bool undoes = value->op == inner->op && (value->op == IR_BITCAST || value->op == IR_FNEG ||
                                             (value->op == IR_FCONVERT && value->type == IR_F32));
    return undoes && inner->operands[0]->type == value->type ? inner->operands[0] : NULL;
}

// Folds only the builtins that are correctly rounded, as the operators are.
IrValue *fold_builtin(IrFunction *function, const IrValue *call) {
    static double (*const exact[BUILTIN_COUNT])(double) = {
        [BUILTIN_SQRTF] = sqrt,   [BUILTIN_SQRT] = sqrt,   [BUILTIN_FABSF] = fabs, [BUILTIN_FABS] = fabs,
        [BUILTIN_FLOORF] = floor, [BUILTIN_FLOOR] = floor, [BUILTIN_CEILF] = ceil, [BUILTIN_CEIL] = ceil};
    if (!exact[call->as.builtin] || !ir_is_constant(call->operands[0])) return NULL;
    return ir_float(function, call->type, exact[call->as.builtin](constant_number(call->operands[0])));
}
