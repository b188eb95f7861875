// The operators of half, bfloat16 and their pairs, which are builtins on their bits. As under nvcc, CUDA
// source fuses a multiplication with the addition that uses it.
#include "frontend/lower/lowerer.h"

bool float16_is_operation(const Expression *expression) {
    return (expression->kind == EXPRESSION_BINARY || expression->kind == EXPRESSION_NEGATE) &&
           type_has_float16_form(expression->left->type);
}

static IrValue *operation_lower(Lowerer *lowerer, const Expression *operation);

static IrValue *bits_lower(Lowerer *lowerer, const Expression *expression) {
    if (expression->kind == EXPRESSION_COMMA) {
        value_lower(lowerer, expression->left);
        return bits_lower(lowerer, expression->right);
    }
    if (float16_is_operation(expression)) return operation_lower(lowerer, expression);
    if (expression->type->kind != TYPE_RECORD) return value_lower(lowerer, expression);
    return place_load(lowerer, record_lower(lowerer, expression), IR_I32);
}

// No GPU divides them. A float has over twice their digits, so rounding its quotient gives their own.
static IrValue *quotient_lower(Lowerer *lowerer, const Type *type, IrValue *dividend, IrValue *divisor) {
    IrBuilder *builder = &lowerer->builder;
    if (type->kind != TYPE_RECORD) {
        dividend = conversion_lower(lowerer, dividend, type, BASIC(FLOAT));
        divisor = conversion_lower(lowerer, divisor, type, BASIC(FLOAT));
        return conversion_lower(lowerer, ir_binary(builder, IR_FDIV, dividend, divisor), BASIC(FLOAT), type);
    }
    IrValue *pair = emit_constant(lowerer, IR_I32, 0);
    vec_each (member, &type->tag->members) {
        IrValue *shift = emit_constant(lowerer, IR_I32, 8 * (int64_t)member->offset);
        IrValue *a = ir_resize(builder, ir_binary(builder, IR_LSHR, dividend, shift), IR_I16, false);
        IrValue *b = ir_resize(builder, ir_binary(builder, IR_LSHR, divisor, shift), IR_I16, false);
        IrValue *quotient = ir_resize(builder, quotient_lower(lowerer, member->type, a, b), IR_I32, false);
        pair = ir_binary(builder, IR_OR, pair, ir_binary(builder, IR_SHL, quotient, shift));
    }
    return pair;
}

static IrValue *operation_lower(Lowerer *lowerer, const Expression *operation) {
    static const IrBuiltin builtins[IR_OP_COUNT] = {
        [IR_FADD] = BUILTIN_FLOAT16_ADD,   [IR_FSUB] = BUILTIN_FLOAT16_SUB,  [IR_FMUL] = BUILTIN_FLOAT16_MUL,
        [IR_FEQ] = BUILTIN_FLOAT16_EQUAL,  [IR_FNE] = BUILTIN_FLOAT16_EQUAL, [IR_FLT] = BUILTIN_FLOAT16_LESS,
        [IR_FLE] = BUILTIN_FLOAT16_AT_MOST};
    unsigned form = type_float16_form(operation->left->type);
    IrValue *right = operation->flags & RIGHT_IS_FIRST ? bits_lower(lowerer, operation->right) : NULL;
    IrValue *left = bits_lower(lowerer, operation->left);
    if (operation->kind == EXPRESSION_NEGATE) return negation_emit(lowerer, operation->left->type, left);
    if (!right) right = bits_lower(lowerer, operation->right);
    IrOp op = operation->op;
    if (op == IR_FDIV) return quotient_lower(lowerer, operation->type, left, right);
    IrValue *fused = lowerer->is_cuda ? sum_contract(lowerer, operation, left, right) : NULL;
    if (fused) return fused;
    IrValue *result = builtin_emit(lowerer, builtins[op] + form, (IrValue *[]){left, right});
    return op == IR_FNE ? ir_binary(&lowerer->builder, IR_XOR, result, emit_constant(lowerer, IR_I1, true))
                        : result;
}

IrValue *float16_lower(Lowerer *lowerer, const Expression *operation) {
    IrValue *bits = operation_lower(lowerer, operation);
    if (operation->type->kind != TYPE_RECORD) return bits;
    Place pair = place_local(lowerer, operation->type);
    place_store(lowerer, pair, bits);
    return pair.address;
}
