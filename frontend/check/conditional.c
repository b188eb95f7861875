// The operators that choose what to evaluate: `?:`, `&&` and `||`.
#include "frontend/check/cxx.h"

Expression *truth_result(Checker *checker, Expression *truth) {
    return checker->cuda ? truth : convert(checker, truth, BASIC(INT));
}

// Checks an operand that is evaluated only if `condition` is `when`.
static Expression *branch_check(Checker *checker, const SyntaxExpression *syntax, const Expression *condition,
                                bool when) {
    Body *body = checker->context.body;
    if (!body) return (checker->cuda ? expression_check : value_check)(checker, syntax);
    bool was_reachable = body->is_reachable;
    body->is_reachable &= condition_may_be(condition, when);
    body->conditions++;
    uint32_t use_count = checker->context.uses->count;
    Expression *value = (checker->cuda ? expression_check : value_check)(checker, syntax);
    if (checker->cuda && type_is_scalar(value->type)) value = operand_load(checker, value);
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
    Expression *left = expression_check(checker, syntax->left), *right = NULL;
    if (left->type->kind == TYPE_RECORD && checker->cuda) {
        right = expression_check(checker, syntax->right);
        Expression *call = call_operator(checker, syntax->token, &left, &right);
        if (call) return call;
    }
    left = convert_to_condition(checker, left);
    right = convert_to_condition(checker, right ? right : branch_check(checker, syntax->right, left, is_and));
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
        return checker->cuda && type_matches(a, b) ? type_unqualified(checker->arena, a) : type_common(a, b);
    if (a->kind == TYPE_VOID || b->kind == TYPE_VOID) return BASIC(VOID);
    if (a->kind == TYPE_RECORD) return type_matches(a, b) ? a : NULL;
    return pointers_unite(checker, left, right, location);
}

// An object that can give an lvalue like the other operand does so.
static void lvalue_match(Checker *checker, Expression **operand, const Expression *other) {
    if ((*operand)->type->kind != TYPE_RECORD || other->type->kind == TYPE_RECORD ||
        !expression_is_lvalue(other))
        return;
    const Type *type = type_reference(checker->arena, type_unqualified(checker->arena, other->type));
    if (conversion_rank(checker, *operand, type, ALLOW_IMPLICIT).rank != RANK_NONE)
        *operand = user_conversion_apply(checker, *operand, type, ALLOW_IMPLICIT);
}

// C++17 [expr.cond]: one operand is converted to the other's class, or to a base.
static void objects_unite(Checker *checker, Expression **left, Expression **right) {
    const Type *a = type_decayed(checker->arena, (*left)->type),
               *b = type_decayed(checker->arena, (*right)->type);
    bool are_pointers = a->kind == TYPE_POINTER && b->kind == TYPE_POINTER;
    if (type_matches(a, b) || type_matches((*left)->type, (*right)->type) ||
        (!are_pointers && a->kind != TYPE_RECORD && b->kind != TYPE_RECORD))
        return;
    if (are_pointers && a->base->kind == TYPE_RECORD && b->base->kind == TYPE_RECORD) {
        a = type_pointer(checker->arena, type_qualified(checker->arena, a->base, b->base->qualifiers));
        b = type_pointer(checker->arena, type_qualified(checker->arena, b->base, a->base->qualifiers));
    }
    bool to_right = conversion_rank(checker, *left, b, ALLOW_IMPLICIT).rank != RANK_NONE;
    bool to_left = conversion_rank(checker, *right, a, ALLOW_IMPLICIT).rank != RANK_NONE;
    Expression **operand = to_right ? left : right;
    const Type *type = to_right ? b : a;
    if (to_right == to_left) {
        *left = object_to_scalar(checker, *left, b);
        *right = object_to_scalar(checker, *right, a);
    } else if (class_derivation(checker, (*operand)->type, type).exists) {
        *operand = object_to_base(checker, *operand, type);
    } else {
        *operand = convert_to_assign(checker, *operand, type, "this operand");
    }
}

static Expression *places_choose(Checker *checker, Expression *condition, Expression *left,
                                 Expression *right) {
    left = expression_as_place(checker, left);
    right = expression_as_place(checker, right);
    const Type *type =
        type_pointer(checker->arena, type_qualified(checker->arena, left->type, right->type->qualifiers));
    left = node_address(checker, left, type);
    return node_dereference(checker,
                            node_conditional(checker, condition, left, node_address(checker, right, type)));
}

Expression *conditional_as_place(Checker *checker, Expression *expression) {
    return places_choose(checker, expression->condition, expression->left, expression->right);
}

static Expression *values_choose(Checker *checker, Expression *condition, Expression *left, Expression *right,
                                 Location location) {
    if (expression_is_error(left) || expression_is_error(right)) return &checker->error;
    const Type *type = branches_unite(checker, left, right, location);
    if (!type)
        return report_error(checker, location, "'?:' cannot choose between '%s' and '%s'",
                            NAME_OF(left->type), NAME_OF(right->type));
    if (type->kind != TYPE_RECORD) {
        left = convert(checker, left, type);
        right = convert(checker, right, type);
    }
    return node_conditional(checker, condition, left, right);
}

// Two lvalues of one type give an lvalue.
static Expression *operands_choose(Checker *checker, Expression *condition, Expression *left,
                                   Expression *right, Location location) {
    lvalue_match(checker, &left, right);
    lvalue_match(checker, &right, left);
    objects_unite(checker, &left, &right);
    bool is_lvalue =
        expression_is_lvalue(left) && expression_is_lvalue(right) && type_matches(left->type, right->type);
    if (is_lvalue && (left->type->kind == TYPE_ARRAY || left->type->kind == TYPE_FUNCTION ||
                      (left->type->kind == TYPE_RECORD && left->type->tag->has_custom_copy)))
        return places_choose(checker, condition, left, right);
    left = operand_load(checker, left);
    right = operand_load(checker, right);
    if (!is_lvalue || !(left->flags & right->flags & STANDS_FOR_PLACE))
        return prvalue_make(checker, values_choose(checker, condition, convert_to_value(checker, left),
                                                   convert_to_value(checker, right), location));
    const Type *type = type_qualified(checker->arena, left->type, right->type->qualifiers);
    Expression *result = node_conditional(checker, condition, left, right);
    if (expression_is_constant(condition)) result = expression_as_place(checker, result);
    result = arena_copy(checker->arena, result, sizeof *result);
    result->flags |= expression_is_place(result) ? 0 : STANDS_FOR_PLACE;
    result->type = type;
    return result;
}

Expression *conditional_check(Checker *checker, const SyntaxExpression *syntax) {
    Expression *tested = (syntax->middle ? expression_check : value_check)(checker, syntax->left);
    Expression *saving =
        syntax->middle || expression_is_constant(tested) ? NULL : node_save(checker, &tested);
    Expression *condition = convert_to_condition(checker, tested);
    Expression *left = syntax->middle ? branch_check(checker, syntax->middle, condition, true) : tested;
    Expression *right = branch_check(checker, syntax->right, condition, false);
    if (expression_is_error(condition) || expression_is_error(left) || expression_is_error(right))
        return &checker->error;
    Expression *result = (checker->cuda ? operands_choose : values_choose)(checker, condition, left, right,
                                                                           syntax->token->location);
    return saving ? node_comma(checker, saving, convert_to_value(checker, result)) : result;
}
