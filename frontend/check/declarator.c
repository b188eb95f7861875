// Pointers, arrays and functions built on a type (C11 6.7.6).
#include "frontend/check/cxx.h"

static Symbol *extent_variable(Checker *checker, Expression *length) {
    if (length->kind == EXPRESSION_LOAD && length->left->kind == EXPRESSION_VARIABLE &&
        length->left->symbol->is_extent)
        return length->left->symbol;
    length = convert(checker, length, BASIC(LONG));
    Expression *assignment = node_save(checker, &length);
    checker->context.extents = node_comma(checker, checker->context.extents, assignment);
    return assignment->left->symbol;
}

bool extent_check(Checker *checker, const SyntaxDerivation *array, Extent *extent) {
    const SyntaxExpression *syntax = array->array.length;
    *extent = (Extent){.length = -1};
    if (!syntax) return true;
    if (syntax->kind == SYNTAX_NAME && syntax->token->kind == TOKEN_STAR) {
        extent->variable = symbol_new(checker, SYMBOL_VARIABLE, NULL, BASIC(LONG));
        return true;
    }
    bool was_unevaluated = checker->context.is_unevaluated;
    checker->context.is_unevaluated = false; // sizeof and typeof may evaluate an extent (C11 6.5.3.4)
    Expression *length = constant_try(checker, syntax);
    checker->context.is_unevaluated = was_unevaluated;
    Location location = syntax->first->location;
    if (expression_is_error(length)) return false;
    if (!type_is_integer(length->type))
        report_error(checker, location, "an extent must be an integer, not '%s'", NAME_OF(length->type));
    else if (expression_is_constant(length) && length->integer < 0)
        report_error(checker, location, "an extent cannot be %s",
                     type_is_signed(length->type) ? "negative" : "this large");
    else if (expression_is_constant(length))
        extent->length = length->integer;
    else if (length->flags & IS_PLACEHOLDER)
        extent->variable =
            checker_new(checker, Symbol, SYMBOL_VARIABLE, .type = length->type, .replacement = length);
    else if (scope_is_file(checker))
        report_error(checker, location, "outside a function, an extent must be a constant");
    else
        extent->variable = extent_variable(checker, length);
    return extent->length >= 0 || extent->variable;
}

Expression *extents_take(Checker *checker, Expression *value) {
    Expression *extents = checker->context.extents;
    checker->context.extents = NULL;
    return node_comma(checker, extents, value);
}

bool extents_flush(Checker *checker, Location location) {
    Expression *extents = checker->context.extents;
    checker->context.extents = NULL;
    if (extents) statement_add(checker, STATEMENT_EXPRESSION, location, extents);
    return extents;
}

// The assignments are needed only if the expression's type depends on them. For an unevaluated operand they
// stay pending, for the sizeof or typeof that takes its type.
Expression *extents_sequence(Checker *checker, Expression *expression, Expression *outside) {
    Expression *extents = type_is_variably_modified(expression->type) ? checker->context.extents : NULL;
    checker->context.extents = outside;
    if (!extents) return expression;
    if (checker->context.is_unevaluated) {
        checker->context.extents = node_comma(checker, outside, extents);
        return expression;
    }
    if (!expression_is_place(expression)) return node_comma(checker, extents, expression);
    Expression *address = node_address(checker, expression, type_pointer(checker->arena, expression->type));
    return node_dereference(checker, node_comma(checker, extents, address));
}

const Type *array_check(Checker *checker, const Type *element, Extent extent, Location location) {
    if (type_is_error(element)) return element;
    bool is_unknown = checker->context.has_placeholders && type_is_dependent(element);
    if ((!type_complete(checker, element, location) && !is_unknown) || element->is_reference)
        return report_type_error(checker, location, "an array cannot have elements of the %stype '%s'",
                                 element->is_reference ? "" : "incomplete ", NAME_OF(element));
    if (extent.length > 0 && type_size(element) > TYPE_MAX_SIZE / (uint64_t)extent.length)
        return report_type_error(checker, location, "this array is too large");
    return type_array(checker->arena, element, extent, NULL);
}

static const Type *derivation_apply(Checker *checker, const Type *type, const SyntaxDerivation *derivation) {
    Location location = derivation->token->location;
    if (type_depth(type) >= LIMIT_TYPE_DEPTH)
        return report_type_error(checker, location, "%s", OVER_LIMIT(TYPE_DEPTH));
    if (derivation->kind == DERIVE_FUNCTION) return signature_check(checker, type, derivation, NULL, NULL);
    if (derivation->kind == DERIVE_ARRAY) {
        Extent extent;
        return extent_check(checker, derivation, &extent) ? array_check(checker, type, extent, location)
                                                          : BASIC(ERROR);
    }
    if (type->kind == TYPE_FUNCTION && type_is_error(function_pointer_check(checker, type, location)))
        return BASIC(ERROR);
    if (type->is_reference && derivation->kind == DERIVE_POINTER)
        return report_type_error(checker, location, "nothing can point to a reference");
    if (derivation->kind == DERIVE_REFERENCE && !checker->cuda)
        return report_type_error(checker, location, "references are C++; use a pointer");
    if (derivation->kind == DERIVE_REFERENCE && type->kind == TYPE_VOID)
        return report_type_error(checker, location, "nothing can refer to void");
    type = (derivation->kind == DERIVE_POINTER     ? type_pointer
            : derivation->token->kind == TOKEN_AND ? type_rvalue_reference
                                                   : type_reference)(checker->arena, type);
    return type_qualified(checker->arena, type, qualifiers_check(checker, derivation->qualifiers, location));
}

const Type *derivations_apply(Checker *checker, const Type *type, const SyntaxDerivation *first,
                              const SyntaxDerivation *end) {
    for (; first != end; first = first->next) type = derivation_apply(checker, type, first);
    return type;
}

const Type *declarator_check(Checker *checker, const Type *base, const SyntaxDeclaration *declaration,
                             const SyntaxDeclarator *declarator) {
    const SyntaxDerivation *outermost = declarator->outermost;
    if (!outermost || outermost->kind != DERIVE_FUNCTION)
        return derivations_apply(checker, base, declarator->derivations, NULL);
    const SyntaxDeclaration *conversion = declarator->path ? declarator->path->conversion : NULL;
    if (conversion) base = type_name_check(checker, conversion);
    const Type *result = base ? derivations_apply(checker, base, declarator->derivations, outermost) : NULL;
    return signature_check(checker, result, outermost, declaration, declarator);
}

const Type *type_name_check(Checker *checker, const SyntaxDeclaration *declaration) {
    attributes_gather(checker, declaration, declaration->last, ON_TYPE);
    return derivations_apply(checker, specifiers_type(checker, declaration->specifiers),
                             declaration->last->derivations, NULL);
}
