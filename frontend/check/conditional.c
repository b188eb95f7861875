// The operators that choose what to evaluate: `?:`, `&&` and `||`.
#include "frontend/check/checker.h"

Expression *truth_result(Checker *checker, Expression *truth) {
    return checker->cuda ? truth : convert(checker, truth, BASIC(INT));
}

// Checks an operand that is evaluated only if `condition` is `when`.
static Expression *branch_check(Checker *checker, const SyntaxExpression *syntax, const Expression *condition,
                                bool when) {
    Body *body = checker->context.body;
    if (!body) return value_check(checker, syntax);
    bool was_reachable = body->is_reachable;
    body->is_reachable &= condition_may_be(condition, when);
    body->conditions++;
    uint32_t use_count = checker->context.uses->count;
    Expression *value = value_check(checker, syntax);
    // A dead operand's uses are dropped. In sizeof or typeof they stay: they are extents, which are
    // evaluated.
    if (!condition_may_be(condition, when) && !checker->context.is_unevaluated)
        checker->context.uses->count = use_count;
    body->conditions--;
    body->is_reachable = was_reachable;
    return value;
}

Expression *logical_check(Checker *checker, const SyntaxExpression *syntax) {
    bool is_and = syntax->token->kind == TOKEN_AND;
    Expression *left = convert_to_condition(checker, expression_check(checker, syntax->left));
    Expression *right = convert_to_condition(checker, branch_check(checker, syntax->right, left, is_and));
    if (expression_is_error(left) || expression_is_error(right)) return &checker->error;
    Expression *short_circuit = constant_integer(checker, BASIC(BOOL), !is_and, left->location);
    return truth_result(checker, node_conditional(checker, left, is_and ? right : short_circuit,
                                                  is_and ? short_circuit : right));
}

static const Type *pointers_unite(Checker *checker, const Expression *left, const Expression *right,
                                  Location location) {
    const Type *a = left->type, *b = right->type;
    if (a->kind == TYPE_POINTER && is_null_constant(right)) return a;
    if (b->kind == TYPE_POINTER && is_null_constant(left)) return b;
    if (a->kind != TYPE_POINTER || b->kind != TYPE_POINTER) return NULL;
    const Type *target = type_is_complete(a->base) ? a->base : b->base;
    if (!type_matches(a->base, b->base)) {
        if (a->base->kind != TYPE_VOID && b->base->kind != TYPE_VOID)
            report_warning(checker, WARNING_POINTER_TYPES, location, "this chooses between '%s' and '%s'",
                           NAME_OF(a), NAME_OF(b));
        target = BASIC(VOID);
    }
    return type_pointer(checker->arena,
                        type_qualified(checker->arena, target, a->base->qualifiers | b->base->qualifiers));
}

// C11 6.5.15. As in GCC, one void operand makes the result void.
static const Type *branches_unite(Checker *checker, const Expression *left, const Expression *right,
                                  Location location) {
    const Type *a = left->type, *b = right->type;
    if (type_is_arithmetic(a) && type_is_arithmetic(b))
        return checker->cuda && a->kind == b->kind ? a : type_common(a, b);
    if (a->kind == TYPE_VOID || b->kind == TYPE_VOID) return BASIC(VOID);
    if (a->kind == TYPE_RECORD) return type_matches(a, b) ? a : NULL;
    return pointers_unite(checker, left, right, location);
}

Expression *conditional_check(Checker *checker, const SyntaxExpression *syntax) {
    Expression *tested = value_check(checker, syntax->left);
    Expression *saving =
        syntax->middle || expression_is_constant(tested) ? NULL : node_save(checker, &tested);
    Expression *condition = convert_to_condition(checker, tested);
    Expression *left = syntax->middle ? branch_check(checker, syntax->middle, condition, true) : tested;
    Expression *right = branch_check(checker, syntax->right, condition, false);
    if (expression_is_error(condition) || expression_is_error(left) || expression_is_error(right))
        return &checker->error;
    Location location = syntax->token->location;
    const Type *type = branches_unite(checker, left, right, location);
    if (!type)
        return report_error(checker, location, "'?:' cannot choose between '%s' and '%s'",
                            NAME_OF(left->type), NAME_OF(right->type));
    if (type->kind != TYPE_RECORD) {
        left = convert(checker, left, type);
        right = convert(checker, right, type);
    }
    return node_comma(checker, saving, node_conditional(checker, condition, left, right));
}

static bool is_variable_read(const Expression *value) {
    return value->kind == EXPRESSION_LOAD && value->left->flags & IS_LVALUE;
}

// It becomes a choice between two addresses only on demand, since that forces both variables into memory.
Expression *conditional_as_place(Checker *checker, Expression *expression) {
    if (!checker->cuda || expression->kind != EXPRESSION_CONDITIONAL || !is_variable_read(expression->left) ||
        !is_variable_read(expression->right))
        return expression;
    Expression *places[] = {expression->left->left, expression->right->left};
    const Type *type = type_pointer(
        checker->arena, type_qualified(checker->arena, places[0]->type, places[1]->type->qualifiers));
    for (int i = 0; i < 2; i++) {
        usage_forget_read(places[i]);
        places[i] = node_address(checker, places[i], type);
    }
    return node_dereference(checker, node_conditional(checker, expression->condition, places[0], places[1]));
}
