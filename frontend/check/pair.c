// The operators of half2 and bfloat162 that are no single operation, and CUDA's functions that are operators.
#include "frontend/check/checker.h"

#include <fnmatch.h>

static Expression *member_read(Checker *checker, Expression *pair, const Member *member) {
    return convert_to_value(checker, node_member(checker, pair, member));
}

// As in CUDA, the comparison must hold for both members, even for `!=`.
Expression *pair_compare(Checker *checker, TokenKind kind, Expression *left, Expression *right,
                         Location location) {
    Expression *saving = node_save(checker, &left), *both = NULL;
    saving = node_comma(checker, saving, node_save(checker, &right));
    vec_each (member, &right->type->tag->members) {
        Expression *holds = operator_apply(checker, kind, member_read(checker, left, member),
                                           member_read(checker, right, member), location);
        both = both ? node_binary(checker, IR_AND, holds->type, both, holds) : holds;
    }
    return node_comma(checker, saving, both);
}

// __hadd, __hsub and __hmul become operators, so that `__hadd(__hmul(a, b), c)` is fused as under nvcc.
Expression *float16_call_as_operator(Checker *checker, const Function *callee, const CallSite *site) {
    if (!callee->is_built_in || type_is_integer(callee->type->base) || strncmp(site->name, "__h", 3) != 0 ||
        fnmatch("__h@(add|sub|mul)?(2)", site->name, FNM_EXTMATCH))
        return NULL;
    char initial = site->name[3];
    return operator_apply(checker,
                          initial == 'a'   ? TOKEN_PLUS
                          : initial == 's' ? TOKEN_MINUS
                                           : TOKEN_STAR,
                          site->arguments.items[0], site->arguments.items[1], site->location);
}

Expression *pair_of_ones(Checker *checker, const Type *type, Location location) {
    Expression *pair = node_temporary(checker, type, location), *filling = NULL;
    vec_each (member, &type->tag->members) {
        Expression *place = node_member(checker, pair, member),
                   *one = constant_real(checker, place->type, 1, location);
        filling =
            node_comma(checker, filling, node_pair(checker, EXPRESSION_ASSIGN, place->type, place, one));
    }
    return node_comma(checker, filling, node_pair(checker, EXPRESSION_LOAD, type, pair, NULL));
}

Expression *pair_update(Checker *checker, TokenKind kind, Expression *place, Expression *right,
                        bool gives_old, Location location) {
    Expression *address = node_address(checker, place, type_pointer(checker->arena, place->type)),
               *saving = node_save(checker, &address);
    place = node_dereference(checker, address);
    Expression *old = convert_to_value(checker, place);
    if (gives_old) saving = node_comma(checker, saving, node_save(checker, &old));
    Expression *value = operator_apply(checker, kind, old, right, location);
    if (expression_is_error(value)) return value;
    value = node_comma(checker, saving, node_pair(checker, EXPRESSION_ASSIGN, value->type, place, value));
    return gives_old ? node_comma(checker, value, old) : value;
}
