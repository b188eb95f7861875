// The values of expressions.
#include "frontend/lower/lowerer.h"

IrValue *value_reinterpret(Lowerer *lowerer, IrValue *value, IrType type) {
    if (value->type == type) return value;
    if ((value->type == IR_PTR && type != IR_I64) || (type == IR_PTR && value->type != IR_I64))
        value = value_reinterpret(lowerer, value, IR_I64);
    return IR_EMIT(&lowerer->builder, IR_BITCAST, type, value);
}

static IrValue *bit_cast_lower(Lowerer *lowerer, const Expression *cast) {
    const Type *from = cast->left->type, *to = cast->type;
    if (from->kind != TYPE_RECORD && to->kind != TYPE_RECORD && from->kind != TYPE_BOOL &&
        to->kind != TYPE_BOOL)
        return value_reinterpret(lowerer, value_lower(lowerer, cast->left), type_ir(to));
    Place copy = place_local(lowerer, type_alignment(from) > type_alignment(to) ? from : to);
    place_fill(lowerer, copy, cast->left);
    return to->kind == TYPE_RECORD ? copy.address : place_load(lowerer, copy, type_ir(to));
}

Place record_lower(Lowerer *lowerer, const Expression *value) {
    Place source = place_lower(lowerer, value);
    uint32_t alignment = type_alignment(value->type);
    if (!source.is_volatile && source.alignment >= alignment)
        return (Place){source.address, alignment, .is_unchecked = source.is_unchecked};
    Place copy = place_local(lowerer, value->type);
    place_copy(lowerer, copy, source, value->type);
    return copy;
}

static IrValue *load_lower(Lowerer *lowerer, const Expression *load) {
    const Expression *place = load->left;
    const Type *type = load->type;
    if (type->kind == TYPE_RECORD) return record_lower(lowerer, load).address;
    return place->kind == EXPRESSION_VARIABLE
               ? variable_read(lowerer, place->symbol)
               : place_load(lowerer, place_lower(lowerer, place), type_ir(type));
}

// A struct is chosen by copying it, since a choice between addresses would keep both in memory.
IrValue *conditional_lower(Lowerer *lowerer, const Expression *conditional, Place copy) {
    IrBuilder *builder = &lowerer->builder;
    const Type *type = conditional->type;
    const Expression *branches[] = {conditional->left, conditional->right};
    IrBlock *blocks[] = {ir_block_new(builder->function), ir_block_new(builder->function)},
            *end = ir_block_new(builder->function);
    if (type->kind == TYPE_RECORD && !copy.address) copy = place_local(lowerer, type);
    IrValue *values[2] = {0};
    condition_lower(lowerer, conditional->condition, blocks[0], blocks[1]);
    for (int i = 0; i < 2; i++) {
        builder->block = blocks[i];
        if (copy.address)
            place_fill(lowerer, copy, branches[i]);
        else
            values[i] = value_lower(lowerer, branches[i]);
        block_enter(lowerer, end);
    }
    if (copy.address || type->kind == TYPE_VOID) return copy.address;
    return ir_emit(builder, IR_PHI, type_ir(type), 2, values);
}

// The right side goes first, as C++ requires and Clang does.
static IrValue *assignment_lower(Lowerer *lowerer, const Expression *assignment) {
    if (assignment->flags & INITIALIZES) {
        place_fill(lowerer, place_lower(lowerer, assignment->left), assignment->right);
        return NULL;
    }
    if (assignment->type->kind == TYPE_RECORD) {
        Place source = record_lower(lowerer, assignment->right);
        place_copy(lowerer, place_lower(lowerer, assignment->left), source, assignment->type);
        return source.address;
    }
    IrValue *value = value_lower(lowerer, assignment->right);
    place_store(lowerer, place_lower(lowerer, assignment->left), value);
    return value;
}

static IrValue *update_lower(Lowerer *lowerer, const Expression *expression) {
    Update update = {0}, *outer = lowerer->update;
    if (expression->flags & RIGHT_IS_FIRST && expression->left->type->kind != TYPE_POINTER)
        update.pending = expression->left;
    else
        update.place = place_lower(lowerer, expression->left);
    lowerer->update = &update;
    IrValue *value = value_lower(lowerer, expression->right);
    lowerer->update = outer;
    place_store(lowerer, update.place, value);
    return expression->flags & GIVES_OLD ? update.old : value;
}

static IrValue *current_lower(Lowerer *lowerer, const Type *type) {
    Update *update = lowerer->update;
    if (update->pending && !update->old) update->place = place_lower(lowerer, update->pending);
    return update->old ? update->old : (update->old = place_load(lowerer, update->place, type_ir(type)));
}

static IrValue *construction_lower(Lowerer *lowerer, const Expression *construction) {
    Place place = place_local(lowerer, construction->type);
    place_fill(lowerer, place, construction);
    return place.address;
}

IrValue *value_lower(Lowerer *lowerer, const Expression *expression) {
    const Type *type = expression->type;
    IrValue *operand;
    if (float16_is_operation(expression)) return float16_lower(lowerer, expression);
    switch (expression->kind) {
    case EXPRESSION_CONSTANT: return emit_constant(lowerer, type_ir(type), constant_bits(expression));
    case EXPRESSION_LOAD: return load_lower(lowerer, expression);
    case EXPRESSION_ADDRESS: return address_lower(lowerer, expression);
    case EXPRESSION_CONVERT:
        return conversion_lower(lowerer, value_lower(lowerer, expression->left), expression->left->type,
                                type);
    case EXPRESSION_BIT_CAST: return bit_cast_lower(lowerer, expression);
    case EXPRESSION_NEGATE:
        operand = value_lower(lowerer, expression->left);
        return negation_emit(lowerer, expression->type, operand);
    case EXPRESSION_BINARY: return binary_lower(lowerer, expression);
    case EXPRESSION_CONDITIONAL: return conditional_lower(lowerer, expression, (Place){0});
    case EXPRESSION_COMMA:
        value_lower(lowerer, expression->left);
        return value_lower(lowerer, expression->right);
    case EXPRESSION_ASSIGN: return assignment_lower(lowerer, expression);
    case EXPRESSION_UPDATE: return update_lower(lowerer, expression);
    case EXPRESSION_ATOMIC_UPDATE: return atomic_update_lower(lowerer, expression);
    case EXPRESSION_CURRENT: return current_lower(lowerer, type);
    case EXPRESSION_CALL: return call_lower(lowerer, expression, NULL);
    case EXPRESSION_CONSTRUCT: return construction_lower(lowerer, expression);
    case EXPRESSION_INSTRUCTION: return instruction_lower(lowerer, expression);
    case EXPRESSION_SHUFFLE: return shuffle_lower(lowerer, expression);
    case EXPRESSION_ASSERT:
        operand = value_lower(lowerer, expression->left);
        position_set(lowerer, expression->location);
        assertion_emit(lowerer, operand, expression->text);
        return NULL;
    case EXPRESSION_STATEMENTS:
        statements_lower(lowerer, expression->statements);
        return expression->result ? value_lower(lowerer, expression->result) : NULL;
    default: return place_lower(lowerer, expression).address; // a place whose value is not wanted
    }
}
