// Conversions and binary operations, and the fusing of a multiplication with the addition that uses it.
#include "frontend/lower/lowerer.h"

static IrValue *builtin_emit(Lowerer *lowerer, IrBuiltin builtin, IrValue *operand) {
    IrValue *call =
        IR_EMIT(&lowerer->builder, IR_BUILTIN, ir_signature_type(*ir_builtins[builtin].signature), operand);
    call->as.builtin = builtin;
    return call;
}

// A wide integer goes through double, so that it is rounded only once.
static IrValue *narrow_float_make(Lowerer *lowerer, IrValue *value, const Type *from, const Type *to) {
    bool is_half = to->kind == TYPE_HALF,
         needs_double =
             from->kind == TYPE_DOUBLE || (!is_half && type_is_integer(from) && type_size(from) > 2);
    value = conversion_lower(lowerer, value, from, needs_double ? BASIC(DOUBLE) : BASIC(FLOAT));
    if (needs_double)
        return builtin_emit(lowerer, is_half ? BUILTIN_DOUBLE_TO_HALF : BUILTIN_DOUBLE_TO_BFLOAT, value);
    return builtin_emit(lowerer, is_half ? BUILTIN_FLOAT_TO_HALF : BUILTIN_FLOAT_TO_BFLOAT, value);
}

IrValue *conversion_lower(Lowerer *lowerer, IrValue *value, const Type *from, const Type *to) {
    IrBuilder *builder = &lowerer->builder;
    IrType type = type_ir(to);
    if (to->kind == TYPE_VOID) return NULL;
    if (from->kind == to->kind) return value;
    if (type_is_narrow_float(from))
        return conversion_lower(
            lowerer,
            builtin_emit(lowerer, from->kind == TYPE_HALF ? BUILTIN_HALF_TO_FLOAT : BUILTIN_BFLOAT_TO_FLOAT,
                         value),
            BASIC(FLOAT), to);
    if (type_is_narrow_float(to)) return narrow_float_make(lowerer, value, from, to);
    if (to->kind == TYPE_BOOL)
        return ir_binary(builder, type_is_float(from) ? IR_FNE : IR_NE, value,
                         emit_constant(lowerer, value->type, 0));
    if (from->kind == TYPE_POINTER)
        return ir_resize(builder, value_reinterpret(lowerer, value, IR_I64), type, false);
    if (to->kind == TYPE_POINTER)
        return value_reinterpret(lowerer, ir_resize(builder, value, IR_I64, type_is_signed(from)), IR_PTR);
    if (type_is_float(from) && type_is_float(to)) return IR_EMIT(builder, IR_FCONVERT, type, value);
    if (type_is_float(from))
        return ir_resize(
            builder,
            IR_EMIT(builder, type_is_signed(to) ? IR_FTOS : IR_FTOU, type < IR_I32 ? IR_I32 : type, value),
            type, false);
    if (!type_is_float(to)) return ir_resize(builder, value, type, type_is_signed(from));
    value = ir_resize(builder, value, value->type < IR_I32 ? IR_I32 : value->type, type_is_signed(from));
    return IR_EMIT(builder, type_is_signed(from) ? IR_STOF : IR_UTOF, type, value);
}

// Whether the value is a multiplication made just now, perhaps negated once, that nothing else uses.
static bool is_product(const Expression *expression, bool may_negate) {
    if (expression->kind == EXPRESSION_COMMA) return is_product(expression->right, may_negate);
    if (expression->kind == EXPRESSION_CONVERT && expression->left->type->kind == expression->type->kind)
        return is_product(expression->left, may_negate);
    if (expression->kind == EXPRESSION_NEGATE) return may_negate && is_product(expression->left, false);
    return expression->kind == EXPRESSION_BINARY && expression->op == IR_FMUL;
}

static IrValue *negate_if(Lowerer *lowerer, IrValue *value, bool negates) {
    return negates ? IR_EMIT(&lowerer->builder, IR_FNEG, value->type, value) : value;
}

// The multiplication is left behind, unused.
static IrValue *product_fuse(Lowerer *lowerer, IrValue *product, bool negates_product, IrValue *addend) {
    if (product->op == IR_FNEG) return product_fuse(lowerer, product->operands[0], !negates_product, addend);
    IrValue *factor = negate_if(lowerer, product->operands[0], negates_product);
    return IR_EMIT(&lowerer->builder, IR_FMA, product->type, factor, product->operands[1], addend);
}

// As Clang does under -ffp-contract=on: the left operand is fused if it can be, else the right.
IrValue *binary_lower(Lowerer *lowerer, const Expression *expression) {
    IrValue *right = expression->flags & RIGHT_IS_FIRST ? value_lower(lowerer, expression->right) : NULL;
    IrValue *left = value_lower(lowerer, expression->left);
    if (!right) right = value_lower(lowerer, expression->right);
    IrOp op = expression->op;
    if (op == IR_FADD || op == IR_FSUB) {
        if (is_product(expression->left, true))
            return product_fuse(lowerer, left, false, negate_if(lowerer, right, op == IR_FSUB));
        if (is_product(expression->right, true)) return product_fuse(lowerer, right, op == IR_FSUB, left);
    }
    IrValue *result = ir_binary(&lowerer->builder, op, left, right);
    if (op <= IR_MUL && type_is_signed(expression->type) && left->type >= IR_I32)
        result->flags |= IR_NO_SIGNED_WRAP;
    return result;
}
