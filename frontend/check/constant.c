// Constant expressions: numbers, which fold by the same arithmetic as in the IR, and addresses.
#include "frontend/check/cxx.h"
#include "ir/float.h"
#include "support/float16.h"

#include <math.h>

static unsigned type_bits(const Type *type) { return ir_type_bits(type_ir(type)); }

Expression *constant_integer(Checker *checker, const Type *type, int64_t value, Location location) {
    Expression *node = node_new(checker, EXPRESSION_CONSTANT, type, location);
    unsigned bits = type_bits(type);
    node->integer =
        type_is_signed(type) ? integer_wrap((uint64_t)value, bits) : (int64_t)integer_unsigned(value, bits);
    return node;
}

static int fraction_bits(const Type *type) {
    return type->kind == TYPE_HALF ? HALF_FRACTION_BITS : BFLOAT16_FRACTION_BITS;
}

Expression *constant_real(Checker *checker, const Type *type, double value, Location location) {
    Expression *node = node_new(checker, EXPRESSION_CONSTANT, type, location);
    if (type_is_float16(type))
        value = float16_widen(float16_narrow(value, fraction_bits(type)), fraction_bits(type));
    node->real = type->kind == TYPE_FLOAT ? (float)value : value;
    return node;
}

int64_t constant_bits(const Expression *value) {
    if (type_is_float16(value->type)) return float16_narrow(value->real, fraction_bits(value->type));
    return type_is_float(value->type) ? float_to_bits(type_ir(value->type), value->real) : value->integer;
}

Expression *constant_from_bits(Checker *checker, const Type *type, int64_t bits) {
    if (!type_is_float(type)) return constant_integer(checker, type, bits, 0);
    return constant_real(checker, type,
                         type_is_float16(type) ? float16_widen((uint16_t)bits, fraction_bits(type))
                                               : float_from_bits(type_ir(type), bits),
                         0);
}

static int64_t real_truncate(const Checker *checker, const Expression *real, const Type *type) {
    Truncation truncation = type_truncation(real->type, type, checker->cuda);
    if (isnan(real->real) && truncation.nan_sets_top_bit) return (int64_t)(1ULL << (truncation.bits - 1));
    return float_to_integer(real->real, truncation.bits, type_is_signed(type));
}

Expression *constant_convert(Checker *checker, const Expression *value, const Type *type) {
    Location location = value->location;
    bool is_real = type_is_float(value->type);
    if (type->kind == TYPE_BOOL)
        return constant_integer(checker, type, is_real ? value->real != 0 : value->integer != 0, location);
    if (!type_is_float(type))
        return constant_integer(checker, type, is_real ? real_truncate(checker, value, type) : value->integer,
                                location);
    if (is_real) return constant_real(checker, type, value->real, location);
    double real = float_from_integer(value->integer, type_is_signed(value->type), type->kind == TYPE_DOUBLE);
    return constant_real(checker, type, real, location);
}

const char *constant_spell(Checker *checker, const Expression *value) {
    if (type_is_float(value->type)) return arena_format(checker->arena, "%.17g", value->real);
    return arena_format(checker->arena, type_is_signed(value->type) ? "%lld" : "%llu",
                        (long long)value->integer);
}

Expression *constant_binary(Checker *checker, IrOp op, const Type *type, const Expression *left,
                            const Expression *right) {
    if (type_is_float(left->type)) {
        double result = float_evaluate(op, left->real, right->real);
        return type_is_float(type) ? constant_real(checker, type, result, left->location)
                                   : constant_integer(checker, type, result != 0, left->location);
    }
    if (ir_op_is(op, OP_DIVISION) && !right->integer) return NULL; // C does not call this a constant
    unsigned bits = type_bits(left->type);
    int64_t result =
        integer_evaluate((IntegerOp)op, bits, type_bits(type), integer_wrap((uint64_t)left->integer, bits),
                         integer_wrap((uint64_t)right->integer, bits));
    return constant_integer(checker, type, result, left->location);
}

static bool address_move(Relocation *address, uint64_t bytes) {
    address->addend = (int64_t)((uint64_t)address->addend + bytes);
    return true;
}

static bool place_address(const Expression *place, Relocation *address) {
    switch (place->kind) {
    case EXPRESSION_VARIABLE:
        *address = (Relocation){.target = place->symbol};
        return place->symbol->storage && place->symbol->storage->space != IR_SPACE_SHARED;
    case EXPRESSION_DEREFERENCE: return constant_address(place->left, address);
    case EXPRESSION_MEMBER:
        return place_address(place->left, address) && address_move(address, place->offset);
    case EXPRESSION_INDEX:
        return expression_is_constant(place->right) && !place->type->is_variable &&
               (place->left->type->kind == TYPE_ARRAY ? place_address : constant_address)(place->left,
                                                                                          address) &&
               address_move(address, (uint64_t)place->right->integer * type_size(place->type));
    default: return false;
    }
}

bool constant_address(const Expression *value, Relocation *address) {
    if (type_is_float(value->type) || type_size(value->type) != sizeof(uint64_t)) return false;
    switch (value->kind) {
    case EXPRESSION_CONSTANT: *address = (Relocation){.addend = value->integer}; return true;
    case EXPRESSION_ADDRESS: return place_address(value->left, address);
    case EXPRESSION_CONVERT: return constant_address(value->left, address);
    case EXPRESSION_BINARY:
        return (value->op == IR_ADD || value->op == IR_SUB) && expression_is_constant(value->right) &&
               constant_address(value->left, address) &&
               address_move(address, value->op == IR_ADD ? (uint64_t)value->right->integer
                                                         : -(uint64_t)value->right->integer);
    default: return false;
    }
}

// Floats in tables are not read, since folding their products would change which are fused.
Expression *constant_read(Checker *checker, const Expression *place) {
    if (place->kind == EXPRESSION_VARIABLE || place->kind == EXPRESSION_LITERAL) {
        Expression *copy = place->symbol->constant
                               ? arena_copy(checker->arena, place->symbol->constant, sizeof *copy)
                               : NULL;
        if (copy) copy->location = place->location;
        return copy;
    }
    const Type *type = place->type;
    Relocation address;
    if (!checker->cuda || !type_is_integer(type) || type->qualifiers != QUALIFIER_CONST ||
        !place_address(place, &address) || !address.target)
        return NULL;
    const StaticStorage *table = address.target->storage;
    uint64_t offset = (uint64_t)address.addend;
    if (table->space != IR_SPACE_TABLE || table->relocations.count || offset >= table->size ||
        type_size(type) > table->size - offset)
        return NULL;
    int64_t value = 0;
    if (table->data) memcpy(&value, table->data + offset, type_size(type));
    return constant_integer(checker, type_unqualified(checker->arena, type), value, place->location);
}

Expression *constant_fold(Checker *checker, Expression *expression, uint32_t use_count) {
    Expression *value = convert_to_value(checker, object_to_scalar(checker, expression, NULL));
    Expression *constant = checker->cuda && !expression_is_constant(value) && type_is_scalar(value->type)
                               ? evaluate(checker, value, EFFORT_FULL)
                               : NULL;
    if (constant) uses_drop(checker, use_count);
    return constant ? constant : value;
}

Expression *constant_try(Checker *checker, const SyntaxExpression *syntax) {
    uint32_t use_count = uses_count(checker);
    return constant_fold(checker, expression_check(checker, syntax), use_count);
}

const Expression *constant_check(Checker *checker, const SyntaxExpression *syntax, const char *what) {
    const Expression *value = constant_try(checker, syntax);
    if (expression_is_constant(value) && type_is_integer(value->type)) return value;
    if (!expression_is_error(value))
        report_error(checker, syntax->first->location, "%s must be an integer constant", what);
    return NULL;
}
