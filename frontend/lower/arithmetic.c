// Conversions and binary operations.
#include "frontend/lower/lowerer.h"

IrValue *builtin_emit(Lowerer *lowerer, IrBuiltin builtin, IrValue **operands) {
    const char *signature = ir_builtins[builtin].signature;
    IrValue *call = ir_emit(&lowerer->builder, IR_BUILTIN, ir_signature_type(*signature),
                            ir_builtin_operand_count(builtin), operands);
    call->as.builtin = builtin;
    return call;
}

// Rounds only once. An integer may go to half through float, since any that a float rounds overflows a half.
static IrValue *float16_convert(Lowerer *lowerer, IrValue *value, const Type *from, const Type *to) {
    bool is_half = to->kind == TYPE_HALF;
    if (from->kind == TYPE_DOUBLE)
        return builtin_emit(lowerer, is_half ? BUILTIN_DOUBLE_TO_HALF : BUILTIN_DOUBLE_TO_BFLOAT, &value);
    if (!is_half && type_is_integer(from) && ir_type_bits(value->type) >= 32) {
        IrBuiltin for_signed = value->type == IR_I32 ? BUILTIN_INT_TO_BFLOAT : BUILTIN_LONG_TO_BFLOAT;
        IrBuiltin for_unsigned =
            value->type == IR_I32 ? BUILTIN_UNSIGNED_TO_BFLOAT : BUILTIN_UNSIGNED_LONG_TO_BFLOAT;
        return builtin_emit(lowerer, type_is_signed(from) ? for_signed : for_unsigned, &value);
    }
    value = conversion_lower(lowerer, value, from, BASIC(FLOAT));
    return builtin_emit(lowerer, is_half ? BUILTIN_FLOAT_TO_HALF : BUILTIN_FLOAT_TO_BFLOAT, &value);
}

static IrValue *truncation_lower(Lowerer *lowerer, IrValue *real, const Type *from, const Type *to) {
    IrBuilder *builder = &lowerer->builder;
    Truncation truncation = type_truncation(from, to, lowerer->is_cuda);
    IrType type = truncation.bits == 64 ? IR_I64 : IR_I32;
    bool is_signed = type_is_signed(to);
    IrValue *integer = IR_EMIT(builder, is_signed ? IR_FTOS : IR_FTOU, type, real);
    if (truncation.bits < 32) {
        int64_t most = (1 << (truncation.bits - is_signed)) - 1;
        integer =
            ir_binary(builder, is_signed ? IR_SMIN : IR_UMIN, integer, emit_constant(lowerer, type, most));
        if (is_signed) integer = ir_binary(builder, IR_SMAX, integer, emit_constant(lowerer, type, ~most));
    } else if (truncation.nan_sets_top_bit && type == type_ir(to)) {
        integer = IR_EMIT(builder, IR_SELECT, type, ir_binary(builder, IR_FNE, real, real),
                          emit_constant(lowerer, type, INT64_MIN >> (64 - truncation.bits)), integer);
    }
    return ir_resize(builder, integer, type_ir(to), false);
}

IrValue *conversion_lower(Lowerer *lowerer, IrValue *value, const Type *from, const Type *to) {
    IrBuilder *builder = &lowerer->builder;
    IrType type = type_ir(to);
    if (to->kind == TYPE_VOID) return NULL;
    if (from->kind == to->kind) return value;
    if (type_is_float16(from))
        value = builtin_emit(
            lowerer, from->kind == TYPE_HALF ? BUILTIN_HALF_TO_FLOAT : BUILTIN_BFLOAT_TO_FLOAT, &value);
    if (type_is_float(from) && type_is_integer(to) && to->kind != TYPE_BOOL)
        return truncation_lower(lowerer, value, from, to);
    if (type_is_float16(from)) return conversion_lower(lowerer, value, BASIC(FLOAT), to);
    if (type_is_float16(to)) return float16_convert(lowerer, value, from, to);
    if (to->kind == TYPE_BOOL)
        return ir_binary(builder, type_is_float(from) ? IR_FNE : IR_NE, value,
                         emit_constant(lowerer, value->type, 0));
    if (from->kind == TYPE_POINTER)
        return ir_resize(builder, value_reinterpret(lowerer, value, IR_I64), type, false);
    if (to->kind == TYPE_POINTER)
        return value_reinterpret(lowerer, ir_resize(builder, value, IR_I64, type_is_signed(from)), IR_PTR);
    if (type_is_float(from) && type_is_float(to)) return IR_EMIT(builder, IR_FCONVERT, type, value);
    if (!type_is_float(to)) return ir_resize(builder, value, type, type_is_signed(from));
    value = ir_resize(builder, value, ir_type_bits(value->type) < 32 ? IR_I32 : value->type,
                      type_is_signed(from));
    return IR_EMIT(builder, type_is_signed(from) ? IR_STOF : IR_UTOF, type, value);
}

IrValue *binary_lower(Lowerer *lowerer, const Expression *expression) {
    IrValue *right = expression->flags & RIGHT_IS_FIRST ? value_lower(lowerer, expression->right) : NULL;
    IrValue *left = value_lower(lowerer, expression->left);
    if (!right) right = value_lower(lowerer, expression->right);
    IrOp op = expression->op;
    IrValue *fused = sum_contract(lowerer, expression, left, right);
    if (fused) return fused;
    IrValue *result = ir_binary(&lowerer->builder, op, left, right);
    if (ir_op_is(op, OP_WRAPPING) && type_is_signed(expression->type) && ir_type_bits(left->type) >= 32)
        result->flags |= IR_NO_SIGNED_WRAP;
    return result;
}
