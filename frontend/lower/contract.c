// Floating-point contraction (C11 6.5p8): a product and the sum that uses it become one fused multiply-add.
// It is decided here, from the expression alone, so that every device and every variant rounds alike.
#include "frontend/lower/lowerer.h"

// Whether the value is a multiplication, perhaps negated once. Being an operand, it has no other use.
static bool is_product(const Expression *expression, bool may_negate) {
    if (expression->kind == EXPRESSION_COMMA) return is_product(expression->right, may_negate);
    if (expression->kind == EXPRESSION_CONVERT && expression->left->type->kind == expression->type->kind)
        return is_product(expression->left, may_negate);
    if (expression->kind == EXPRESSION_NEGATE) return may_negate && is_product(expression->left, false);
    return expression->kind == EXPRESSION_BINARY && expression->op == IR_FMUL;
}

IrValue *negation_emit(Lowerer *lowerer, const Type *type, IrValue *value) {
    return type_has_float16_form(type)
               ? builtin_emit(lowerer, BUILTIN_FLOAT16_NEGATE + type_float16_form(type), &value)
               : IR_EMIT(&lowerer->builder, IR_FNEG, value->type, value);
}

// The multiplication is left for dead code elimination.
static IrValue *product_fuse(Lowerer *lowerer, const Type *type, IrValue *product, bool negates_product,
                             IrValue *addend) {
    if (product->operand_count == 1) // its negation
        return product_fuse(lowerer, type, product->operands[0], !negates_product, addend);
    IrValue *operands[] = {product->operands[0], product->operands[1], addend};
    if (negates_product) operands[0] = negation_emit(lowerer, type, operands[0]);
    return type_has_float16_form(type)
               ? builtin_emit(lowerer, BUILTIN_FLOAT16_FMA + type_float16_form(type), operands)
               : ir_emit(&lowerer->builder, IR_FMA, product->type, 3, operands);
}

// As Clang does under -ffp-contract=on: the left operand is fused if it can be, else the right.
IrValue *sum_contract(Lowerer *lowerer, const Expression *sum, IrValue *left, IrValue *right) {
    bool subtracts = sum->op == IR_FSUB;
    if (sum->op != IR_FADD && !subtracts) return NULL;
    if (is_product(sum->left, true))
        return product_fuse(lowerer, sum->type, left, false,
                            subtracts ? negation_emit(lowerer, sum->type, right) : right);
    return is_product(sum->right, true) ? product_fuse(lowerer, sum->type, right, subtracts, left) : NULL;
}
