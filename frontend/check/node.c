// Makes the nodes of checked expressions, from operands that are known to be valid. Constants fold here, so a
// constant expression is just one whose node is a constant.
#include "frontend/check/checker.h"

Expression *node_new(Checker *checker, ExpressionKind kind, const Type *type, Location location) {
    Expression *node = arena_new(checker->arena, Expression);
    node->kind = kind;
    node->type = type;
    node->location = location;
    return node;
}

Expression *node_pair(Checker *checker, ExpressionKind kind, const Type *type, Expression *left,
                      Expression *right) {
    Expression *node = node_new(checker, kind, type, left->location);
    node->left = left;
    node->right = right;
    return node;
}

Expression *node_variable(Checker *checker, Symbol *symbol, Location location) {
    Expression *node = node_new(checker, EXPRESSION_VARIABLE, symbol->type, location);
    node->flags = IS_LVALUE;
    node->symbol = symbol;
    return node;
}

Expression *node_temporary(Checker *checker, const Type *type, Location location) {
    return node_variable(checker, symbol_new(checker, SYMBOL_VARIABLE, NULL, type), location);
}

Expression *node_dereference(Checker *checker, Expression *pointer) {
    if (expression_is_error(pointer)) return pointer;
    Expression *node = node_pair(checker, EXPRESSION_DEREFERENCE, pointer->type->base, pointer, NULL);
    node->flags = IS_LVALUE;
    return node;
}

Expression *node_address(Checker *checker, Expression *place, const Type *type) {
    usage_write(place);
    return node_pair(checker, EXPRESSION_ADDRESS, type, place, NULL);
}

Expression *node_field(Checker *checker, Expression *record, const Member *member) {
    if (member->type->kind == TYPE_ARRAY) record = expression_as_place(checker, record); // it may decay
    unsigned qualifiers = record->type->qualifiers & (member->is_mutable ? ~QUALIFIER_CONST : ~0);
    Expression *node = node_pair(checker, EXPRESSION_MEMBER,
                                 type_qualified(checker->arena, member->type, qualifiers), record, NULL);
    node->flags = record->flags & (IS_LVALUE | STANDS_FOR_PLACE);
    node->declared = member->type;
    node->offset = member->offset;
    return node;
}

Expression *node_member(Checker *checker, Expression *record, const Member *member) {
    Expression *node = node_field(checker, record, member);
    return member->type->is_reference
               ? node_dereference(checker, node_pair(checker, EXPRESSION_LOAD, member->type, node, NULL))
               : node;
}

Expression *node_referred(Checker *checker, Symbol *reference, Location location) {
    reference->usage.is_used = true;
    return node_dereference(checker, node_pair(checker, EXPRESSION_LOAD, reference->type,
                                               node_variable(checker, reference, location), NULL));
}

Expression *node_materialize(Checker *checker, Expression *value) {
    const Expression *whole = value;
    while (whole->kind == EXPRESSION_MEMBER) whole = whole->left;
    if (expression_is_place(whole) || (value->type->kind == TYPE_ARRAY && whole != value)) return value;
    if (whole != value)
        value =
            node_pair(checker, EXPRESSION_LOAD, type_unqualified(checker->arena, value->type), value, NULL);
    Expression *literal = node_temporary(checker, value->type, value->location);
    literal->kind = EXPRESSION_LITERAL;
    literal->flags = 0;
    vec_push(checker->arena, &literal->initializer, (InitialValue){0, value->type, value});
    return literal;
}

Expression *node_result(Checker *checker, Function *function) {
    if (function->deduces_result) function_finish(checker, function, function->symbol->location);
    const Type *type = function->type->base;
    Expression *node = node_new(checker, EXPRESSION_CURRENT, type_referred(type), function->symbol->location);
    node->flags = type->is_reference && !type->is_rvalue ? IS_LVALUE : 0;
    return node;
}

Expression *node_comma(Checker *checker, Expression *first, Expression *second) {
    return first ? node_pair(checker, EXPRESSION_COMMA, second->type, first, second) : second;
}

Expression *node_place_after(Checker *checker, Expression *first, Expression *place) {
    Expression *address = node_address(checker, place, type_pointer(checker->arena, place->type));
    return node_dereference(checker, node_comma(checker, first, address));
}

Expression *node_binary(Checker *checker, IrOp op, const Type *type, Expression *left, Expression *right) {
    Expression *node = expression_is_constant(left) && expression_is_constant(right)
                           ? constant_binary(checker, op, type, left, right)
                           : NULL;
    if (node) return node;
    node = node_pair(checker, EXPRESSION_BINARY, type, left, right);
    node->op = op;
    return node;
}

Expression *node_conditional(Checker *checker, Expression *condition, Expression *left, Expression *right) {
    if (expression_is_constant(condition)) return condition->integer ? left : right;
    Expression *node = node_pair(checker, EXPRESSION_CONDITIONAL, left->type, left, right);
    node->condition = condition;
    node->location = condition->location;
    return node;
}

Expression *node_instruction(Checker *checker, IrOp op, const Type *type, IrDetail detail,
                             Expressions arguments, Location location) {
    Expression *node = node_new(checker, EXPRESSION_INSTRUCTION, type, location);
    node->op = op;
    node->arguments = arguments;
    node->detail = arena_copy(checker->arena, &detail, sizeof detail);
    return node;
}

Expression *node_save(Checker *checker, Expression **value) {
    const Type *type = (*value)->type;
    Expression *temporary = node_temporary(checker, type, (*value)->location);
    Expression *assignment = node_pair(checker, EXPRESSION_ASSIGN, type, temporary, *value);
    *value = node_pair(checker, EXPRESSION_LOAD, type, temporary, NULL);
    return assignment;
}

Expression *node_extent(Checker *checker, Extent extent, Location location) {
    if (!extent.variable) return constant_integer(checker, BASIC(LONG), extent.length, location);
    return node_pair(checker, EXPRESSION_LOAD, BASIC(LONG), node_variable(checker, extent.variable, location),
                     NULL);
}

Expression *node_size(Checker *checker, const Type *type, Location location) {
    if (!type->is_variable)
        return constant_integer(checker, BASIC(UNSIGNED_LONG), (int64_t)type_size(type), location);
    return node_binary(checker, IR_MUL, BASIC(UNSIGNED_LONG),
                       node_extent(checker, type->array.extent, location),
                       node_size(checker, type->base, location));
}
