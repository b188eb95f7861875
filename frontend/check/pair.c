// Arithmetic on half2 and bfloat162, member by member, as CUDA's headers define it.
#include "frontend/check/checker.h"

bool pair_is_operand(const Type *type) {
    return type->kind == TYPE_RECORD && type->tag->is_vector &&
           type_is_narrow_float(type->tag->members.items[0].type);
}

static Expression *member_read(Checker *checker, Expression *pair, const Member *member) {
    return convert_to_value(checker, node_member(checker, pair, member));
}

Expression *pair_apply(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                       Location location) {
    Expression *saving = left ? node_save(checker, &left) : NULL,
               *result = node_temporary(checker, right->type, location);
    saving = node_comma(checker, saving, node_save(checker, &right));
    result->kind = EXPRESSION_LITERAL;
    vec_each (member, &right->type->tag->members) {
        Expression *value = member_read(checker, right, member);
        value = left ? operator_apply(checker, kind, member_read(checker, left, member), value, location)
                     : operator_negate(checker, value);
        vec_push(checker->arena, &result->initializer, (InitialValue){member->offset, member->type, value});
    }
    return node_comma(checker, saving, convert_to_value(checker, result));
}

Expression *pair_update(Checker *checker, TokenKind kind, Expression *place, Expression *right,
                        Location location) {
    Expression *address = node_address(checker, place, type_pointer(checker->arena, place->type)),
               *saving = node_save(checker, &address);
    place = node_dereference(checker, address);
    Expression *value = operator_apply(checker, kind, convert_to_value(checker, place), right, location);
    if (expression_is_error(value)) return value;
    return node_comma(checker, saving, node_pair(checker, EXPRESSION_ASSIGN, value->type, place, value));
}
