// Folds integer arithmetic, comparisons and selects, and puts them in one shape: constants on the right, no
// subtraction of a constant, no negated comparison.
#include "ir/passes/scalar/fold.h"

static IrValue *constant_like(IrBuilder *builder, const IrValue *value, int64_t bits) {
    return ir_constant(builder->function, value->type, bits);
}

static IrValue *negation(IrBuilder *builder, IrValue *condition) {
    return ir_binary_with(builder, IR_XOR, condition, -1);
}

static IrValue *conversion_fold(IrBuilder *builder, IrValue *value) {
    IrValue *inner = value->operands[0];
    if (inner->op == IR_TRUNC && value->op == IR_TRUNC)
        return ir_resize(builder, inner->operands[0], value->type, true);
    if (!ir_is_extension(inner) || (value->op == IR_ZEXT && inner->op == IR_SEXT)) return NULL;
    return ir_resize(builder, inner->operands[0], value->type, inner->op == IR_SEXT);
}

// The narrow value that `value` extends, by the same extension and from the same type as `like`, or NULL.
static IrValue *unextended(IrBuilder *builder, IrValue *value, const IrValue *like) {
    IrType type = like->operands[0]->type;
    if (value->op == like->op) return value->operands[0]->type == type ? value->operands[0] : NULL;
    if (!ir_is_constant(value)) return NULL;
    int64_t narrow = integer_wrap((uint64_t)value->as.bits, ir_type_bits(type));
    int64_t again =
        integer_evaluate((IntegerOp)like->op, ir_type_bits(type), ir_type_bits(value->type), narrow, 0);
    return again == value->as.bits ? ir_constant(builder->function, type, narrow) : NULL;
}

// Only tests of equality are narrowed: the range analysis knows more about the order of an extended value
// than of its source.
static IrValue *comparison_fold(IrBuilder *builder, IrValue *value) {
    IrValue *a = value->operands[0], *b = value->operands[1];
    IrOp op = value->op;
    if (a == b) return constant_like(builder, value, op == IR_EQ || op == IR_SLE || op == IR_ULE);
    if (op != IR_EQ && op != IR_NE) return NULL;
    if (a->type == IR_I1 && ir_is_constant(b))
        return (op == IR_EQ) == (b->as.bits != 0) ? a : negation(builder, a);
    IrValue *narrow = ir_is_extension(a) && a->operands[0]->type == IR_I1 ? unextended(builder, b, a) : NULL;
    return narrow ? ir_binary(builder, op, a->operands[0], narrow) : NULL;
}

static IrValue *same_operands_fold(IrBuilder *builder, IrValue *value) {
    switch (value->op) {
    case IR_SUB:
    case IR_XOR: return constant_like(builder, value, 0);
    case IR_AND:
    case IR_OR: return value->operands[0];
    default: return ir_is(value, OP_MIN_MAX) ? value->operands[0] : NULL;
    }
}

static IrValue *identity_fold(IrBuilder *builder, IrValue *value, int64_t b) {
    IrValue *a = value->operands[0], *zero = constant_like(builder, value, 0);
    switch (value->op) {
    case IR_SUB: {
        IrValue *sum = ir_binary_with(builder, IR_ADD, a, (int64_t)-(uint64_t)b);
        if (sum->operands[1]->as.bits != b) sum->flags = value->flags; // the minimum is its own negation
        return sum;
    }
    case IR_MUL: return b == 0 ? zero : b == 1 ? a : NULL;
    case IR_SDIV:
    case IR_UDIV: return b == 1 ? a : NULL;
    case IR_SREM:
    case IR_UREM: return b == 1 ? zero : NULL;
    case IR_AND: return b == 0 ? zero : b == -1 ? a : NULL;
    case IR_OR: return b == 0 ? a : b == -1 ? value->operands[1] : NULL;
    case IR_XOR:
        if (b && ir_is(a, OP_COMPARISON))
            return ir_binary(builder, ir_comparison_inverse(a->op), a->operands[1], a->operands[0]);
        return b == 0 ? a : NULL;
    case IR_ADD: return b == 0 ? a : NULL;
    default: return b == 0 && ir_is(value, OP_SHIFT) ? a : NULL;
    }
}

// (x op c) op d is x op (c op d). It keeps C's promise of no overflow if the constants' own result fits.
static IrValue *constants_gather(IrBuilder *builder, IrValue *value, int64_t d) {
    IrValue *inner = value->operands[0];
    if (inner->op != value->op || !ir_is(value, OP_COMMUTATIVE) || !ir_is_constant(inner->operands[1]))
        return NULL;
    unsigned bits = ir_type_bits(value->type);
    int64_t c = inner->operands[1]->as.bits;
    int64_t both = integer_evaluate((IntegerOp)value->op, bits, bits, c, d);
    IrValue *gathered = ir_binary_with(builder, value->op, inner->operands[0], both);
    if (both == (value->op == IR_ADD ? (__int128)c + d : (__int128)c * d))
        gathered->flags = value->flags & inner->flags;
    return gathered;
}

// C computes `p && q` or `p | q` in int; this does the operation on the i1 values instead.
static IrValue *logic_fold(IrBuilder *builder, IrValue *value) {
    IrValue *a = value->operands[0];
    if (!ir_is(value, OP_BITWISE) || a->op != IR_ZEXT || a->operands[0]->type != IR_I1) return NULL;
    IrValue *b = unextended(builder, value->operands[1], a);
    return b ? ir_resize(builder, ir_binary(builder, value->op, a->operands[0], b), value->type, false)
             : NULL;
}

IrValue *fold_integer(IrBuilder *builder, IrValue *value) {
    IrValue *a = value->operands[0], *b = value->operands[value->operand_count - 1], *folded;
    if (ir_is_constant(a) && ir_is_constant(b))
        return constant_like(builder, value,
                             integer_evaluate((IntegerOp)value->op, ir_type_bits(a->type),
                                              ir_type_bits(value->type), a->as.bits, b->as.bits));
    if (value->operand_count == 1) return conversion_fold(builder, value);
    if (ir_is(value, OP_COMMUTATIVE) && !ir_is_constant(b) && (ir_is_constant(a) || a->id > b->id)) {
        value->operands[0] = b;
        value->operands[1] = a;
        return value;
    }
    if (ir_is(value, OP_COMPARISON)) return comparison_fold(builder, value);
    if (a == b) return same_operands_fold(builder, value);
    if (ir_is_constant(b) && ((folded = identity_fold(builder, value, b->as.bits)) ||
                              (folded = constants_gather(builder, value, b->as.bits))))
        return folded;
    return logic_fold(builder, value);
}

static IrValue *extreme_fold(IrBuilder *builder, const IrValue *test, IrValue *a, IrValue *b) {
    if (!ir_is(test, OP_ORDERING) || a->type == IR_PTR) return NULL;
    bool is_signed = ir_is(test, OP_SIGNED);
    if (test->operands[0] == a && test->operands[1] == b)
        return ir_binary(builder, is_signed ? IR_SMIN : IR_UMIN, a, b);
    if (test->operands[0] == b && test->operands[1] == a)
        return ir_binary(builder, is_signed ? IR_SMAX : IR_UMAX, a, b);
    return NULL;
}

IrValue *fold_select(IrBuilder *builder, IrValue *value) {
    IrValue *test = value->operands[0], *a = value->operands[1], *b = value->operands[2];
    if (ir_is_constant(test)) return test->as.bits ? a : b;
    if (a == b) return a;
    if (test->op == IR_XOR && ir_is_constant(test->operands[1]))
        return ir_select(builder, test->operands[0], b, a);
    if (!ir_type_is_integer(value->type)) return NULL;
    if (value->type == IR_I1 && ir_is_constant(b))
        return b->as.bits ? ir_binary(builder, IR_OR, negation(builder, test), a)
                          : ir_binary(builder, IR_AND, test, a);
    if (value->type == IR_I1 && ir_is_constant(a))
        return a->as.bits ? ir_binary(builder, IR_OR, test, b)
                          : ir_binary(builder, IR_AND, negation(builder, test), b);
    if (ir_is_integer(a, 1) && ir_is_integer(b, 0)) return ir_resize(builder, test, value->type, false);
    return extreme_fold(builder, test, a, b);
}
