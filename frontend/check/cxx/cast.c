// What C++ adds to conversions: references, casts, `T(...)`, lists in braces, and decltype.
#include "frontend/check/cxx.h"

SyntaxExpression *syntax_checked(Checker *checker, Expression *expression) {
    const Token *token = checker_new(checker, Token, TOKEN_OTHER, .location = expression->location);
    return checker_new(checker, SyntaxExpression, SYNTAX_CHECKED, 0, token, token, .checked = expression);
}

SyntaxInitializer *syntax_initializer(Checker *checker, Expression *expression) {
    SyntaxExpression *syntax = syntax_checked(checker, expression);
    return checker_new(checker, SyntaxInitializer, syntax->token, .expression = syntax);
}

// A string stays as it is, since it may fill an array.
static SyntaxInitializer *elements_check(Checker *checker, const SyntaxInitializer *syntax, bool *is_valid) {
    syntax = initializer_expand(checker, syntax);
    SyntaxInitializer *copy = arena_copy(checker->arena, syntax, sizeof *syntax), **end = &copy->elements;
    if (syntax->expression && syntax->expression->kind != SYNTAX_STRING) {
        copy->expression = syntax_checked(checker, expression_check(checker, syntax->expression));
        *is_valid &= !expression_is_error(copy->expression->checked);
    }
    if (!nesting_enter(checker, syntax->token->location)) {
        *is_valid = false;
        return copy;
    }
    syntax_each (element, syntax->elements) end = &(*end = elements_check(checker, element, is_valid))->next;
    nesting_leave(checker);
    return copy;
}

// Its elements are checked once, however many types it is tried for.
Expression *list_check(Checker *checker, const SyntaxInitializer *syntax) {
    static const Type type = {TYPE_GENERIC, .generic = {UINT32_MAX - 1, .name = "{...}"}};
    Expression *list = node_new(checker, EXPRESSION_LIST, &type, syntax->token->location);
    bool is_valid = true;
    list->list = elements_check(checker, syntax, &is_valid);
    return is_valid ? list : &checker->error;
}

Expression *list_convert(Checker *checker, const Expression *list, const Type *type) {
    return variable_temporary(checker, type_unqualified(checker->arena, type), list->list);
}

// Anything but an object of the type, or of one derived from it, is converted into a temporary.
Expression *reference_bind(Checker *checker, Expression *expression, const Type *type, const char *role) {
    const Type *target = type->base;
    bool is_related =
        type_matches(expression->type, target) || class_derivation(checker, expression->type, target).exists;
    bool takes_rvalue = type->is_rvalue || target->qualifiers & QUALIFIER_CONST;
    if (!is_related && expression->type->kind == TYPE_RECORD) {
        Expression *converted =
            user_conversion_apply(checker, expression, takes_rvalue ? target : type, ALLOW_IMPLICIT);
        if (converted) return convert_to_assign(checker, converted, type, role);
    }
    bool is_lvalue = is_related && expression_is_lvalue(expression);
    bool keeps_const = !is_related || !(expression->type->qualifiers & ~target->qualifiers & QUALIFIER_CONST);
    if (is_lvalue && type->is_rvalue)
        return report_error(checker, expression->location, "%s is '%s', so it takes no variable", role,
                            NAME_OF(type));
    if (!keeps_const || (!is_lvalue && !takes_rvalue))
        return report_error(checker, expression->location,
                            "%s is '%s', so it needs a variable of that type that it may change", role,
                            NAME_OF(type));
    if (!is_related) expression = convert_to_assign(checker, expression, target, role);
    if (expression_is_error(expression)) return expression;
    Expression *object = node_materialize(checker, expression_as_place(checker, expression));
    return node_address(checker, object_to_base(checker, object, target), type);
}

Expression *convert_directly(Checker *checker, Expression *expression, const Type *type) {
    bool is_object = expression->type->kind == TYPE_RECORD &&
                     !class_derivation(checker, expression->type, type_referred(type)).exists;
    Expression *converted = is_object && !type->is_reference
                                ? user_conversion_apply(checker, expression, type, ALLOW_EXPLICIT)
                                : NULL;
    if (expression->type->is_null && type->kind == TYPE_BOOL)
        return convert(checker, convert_to_value(checker, expression), type);
    return convert_to_assign(checker, converted ? converted : expression, type, "the variable");
}

// From a class to a base, or back. NULL if they are not related so.
static Expression *pointer_cast(Checker *checker, Expression *pointer, const Type *type) {
    Derivation up = class_derivation(checker, pointer->type->base, type->base),
               down = class_derivation(checker, type->base, pointer->type->base);
    return up.exists || down.exists
               ? pointer_shift(checker, pointer, (int64_t)(up.offset - down.offset), type)
               : NULL;
}

static Expression *reference_cast(Checker *checker, Expression *operand, const Type *type,
                                  const Token *token) {
    bool is_static = token->kind == TOKEN_STATIC_CAST,
         may_convert =
             is_static || (token->kind != TOKEN_REINTERPRET_CAST && token->kind != TOKEN_CONST_CAST);
    const Type *target = type->base;
    bool is_related = type_matches(operand->type, target) ||
                      class_derivation(checker, operand->type, target).exists ||
                      class_derivation(checker, target, operand->type).exists;
    bool has_place = expression_is_lvalue(operand) || expression_is_place(operand);
    Expression *address;
    if (may_convert &&
        (is_related
             ? !has_place
             : is_static || conversion_rank(checker, operand, type, ALLOW_IMPLICIT).rank != RANK_NONE)) {
        address = reference_bind(checker, operand, type, "the result of this cast");
    } else if (has_place) {
        Expression *place = expression_as_place(checker, operand);
        address = may_convert && is_related
                      ? pointer_cast(
                            checker,
                            node_address(checker, place, type_reference(checker->arena, place->type)), type)
                      : NULL;
        if (!address) address = node_address(checker, place, type);
    } else {
        return report_error(checker, token->location, "this is a value, so it cannot be cast to '%s'",
                            NAME_OF(type));
    }
    Expression *place = node_dereference(checker, address);
    if (type->is_rvalue && !expression_is_error(place)) place->flags = 0;
    return place;
}

// A named cast is taken for the C cast that it stands for, except where that would do something else.
Expression *cxx_cast(Checker *checker, Expression *operand, const Type *type, const Token *token) {
    if (expression_is_error(operand) || type_is_error(type)) return &checker->error;
    if (type->is_reference) return reference_cast(checker, operand, type, token);
    if (type->kind == TYPE_RECORD && type_complete(checker, type, token->location)) {
        SyntaxInitializer arguments = {token, true, true, .elements = syntax_initializer(checker, operand)};
        return object_initialize(checker, type, &arguments);
    }
    if (operand->type->kind == TYPE_RECORD && type->kind != TYPE_VOID) {
        Expression *converted = user_conversion_apply(checker, operand, type, ALLOW_EXPLICIT);
        if (converted) operand = converted;
    }
    if (operand->kind == EXPRESSION_LIST) return list_convert(checker, operand, type);
    operand = convert_to_value(checker, operand);
    bool may_shift = type->kind == TYPE_POINTER && operand->type->kind == TYPE_POINTER &&
                     token->kind != TOKEN_REINTERPRET_CAST;
    Expression *result = may_shift ? pointer_cast(checker, operand, type) : NULL;
    if (!result) result = convert_by_cast(checker, operand, type, token->location);
    return prvalue_make(checker, result);
}

Expression *construction_check(Checker *checker, const Type *type, const SyntaxInitializer *syntax) {
    syntax = initializer_expand(checker, syntax);
    const SyntaxInitializer *only = syntax->elements && !syntax->elements->next ? syntax->elements : NULL;
    if (syntax->in_parentheses && only)
        return cxx_cast(checker, expression_check(checker, only->expression), type, syntax->token);
    if (type->kind == TYPE_VOID && !syntax->elements)
        return convert(checker, constant_integer(checker, BASIC(INT), 0, syntax->token->location), type);
    return variable_temporary(checker, type_unqualified(checker->arena, type), syntax);
}

// A name or a member gives the type that it was declared with. Any other expression gives a reference if it
// is an object that already exists.
const Type *decltype_of(Checker *checker, const SyntaxExpression *syntax, const Expression *expression) {
    const Type *type = expression->type;
    bool is_name = (syntax->kind == SYNTAX_NAME &&
                    syntax->first == (syntax->path ? syntax->path->range.first : syntax->token)) ||
                   (syntax->kind == SYNTAX_MEMBER && syntax->first == syntax->left->first);
    const Expression *reference = expression->kind == EXPRESSION_DEREFERENCE ? expression->left : NULL;
    if (is_name && reference && reference->kind == EXPRESSION_LOAD && reference->type->is_reference)
        return reference->type;
    if (is_name && expression->kind == EXPRESSION_MEMBER) return expression->declared;
    if (is_name || type_is_error(type)) return type;
    if (expression_is_lvalue(expression)) return type_reference(checker->arena, type);
    return reference ? type_rvalue_reference(checker->arena, type) : type_unqualified(checker->arena, type);
}

const Type *decltype_check(Checker *checker, const SyntaxExpression *operand) {
    if (operand->kind == SYNTAX_TYPE)
        return type_is_error(type_name_check(checker, operand->type))
                   ? BASIC(ERROR)
                   : report_type_error(checker, operand->first->location, "decltype takes an expression");
    return decltype_of(checker, operand, unevaluated_check(checker, operand));
}
