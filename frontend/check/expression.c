// Expressions: sends each kind to its checker, and checks those that are made of literals and types.
#include "frontend/check/cxx.h"

const Type *literal_type(LiteralType type) {
    static const TypeKind kinds[] = {TYPE_CHAR,  TYPE_UNSIGNED_SHORT, TYPE_INT,       TYPE_UNSIGNED,
                                     TYPE_LONG,  TYPE_UNSIGNED_LONG,  TYPE_LONG_LONG, TYPE_UNSIGNED_LONG_LONG,
                                     TYPE_FLOAT, TYPE_DOUBLE};
    return &basic_types[kinds[type]];
}

static Expression *number_check(Checker *checker, const Token *token) {
    static const Type null_type = {TYPE_POINTER, .is_null = true, .depth = 1, .base = BASIC(VOID)};
    if (token->kind == TOKEN_NULLPTR) return constant_integer(checker, &null_type, 0, token->location);
    if (token->kind == TOKEN_TRUE || token->kind == TOKEN_FALSE)
        return constant_integer(checker, BASIC(BOOL), token->kind == TOKEN_TRUE, token->location);
    Literal literal;
    if (!literal_decode(checker->diagnostics, token, &literal)) return &checker->error;
    if (literal.type == LITERAL_LONG_DOUBLE && checker->cuda) literal.type = LITERAL_DOUBLE; // as on a GPU
    if (literal.type == LITERAL_LONG_DOUBLE)
        return report_error(checker, token->location, "long double is not supported; drop the L");
    const Type *type = literal_type(literal.type);
    if (type_is_float(type)) return constant_real(checker, type, literal.real, token->location);
    if (checker->cuda && *token->name->text == '\'' && (int64_t)literal.integer == (int8_t)literal.integer)
        type = BASIC(CHAR);
    Expression *integer = constant_integer(checker, type, (int64_t)literal.integer, token->location);
    if (token->kind == TOKEN_NUMBER) integer->flags = IS_LITERAL;
    return integer;
}

bool string_check(Checker *checker, const SyntaxExpression *syntax, StringLiteral *string) {
    return literal_decode_string(checker->arena, checker->diagnostics, syntax->token, syntax->count, string);
}

Expression *unevaluated_check(Checker *checker, const SyntaxExpression *syntax) {
    bool was_unevaluated = checker->context.is_unevaluated, saw_host = checker->context.sees_host;
    bool had_problem = checker->context.trial && checker->context.trial->message;
    checker->context.is_unevaluated = checker->context.sees_host = true;
    Expression *expression = expression_check(checker, syntax);
    checker->context.is_unevaluated = was_unevaluated;
    checker->context.sees_host = saw_host;
    Problem *trial = checker->context.trial;
    if (trial) trial->is_hard |= trial->is_absence && !had_problem; // it may be valid with what kcc lacks
    return expression;
}

// The parser takes a member of a class that it does not know for a value, but it may be a type.
static Expression *operand_check(Checker *checker, const SyntaxExpression *syntax) {
    if (syntax->kind != SYNTAX_NAME || !syntax->path) return unevaluated_check(checker, syntax);
    const Symbol *symbol = path_require(checker, syntax->token, syntax->path, WANT_ANY, "name").symbol;
    if (!symbol) return &checker->error;
    return symbol->kind == SYMBOL_TYPE
               ? node_new(checker, EXPRESSION_CURRENT, symbol->type, syntax->token->location)
               : unevaluated_check(checker, syntax);
}

const Type *operand_type(Checker *checker, const SyntaxExpression *syntax) {
    return operand_check(checker, syntax)->type;
}

static Expression *measure_check(Checker *checker, const SyntaxExpression *syntax) {
    const Expression *operand = operand_check(checker, syntax->left);
    const Type *type = operand->type->is_reference ? operand->type->base : operand->type;
    Location location = syntax->token->location;
    if (type_is_error(type)) return &checker->error;
    if (checker->context.has_placeholders && type_is_dependent(type))
        return report_error(checker, location, "this size depends on a template");
    if (!type_complete(checker, type, location) && type->kind != TYPE_VOID)
        return report_error(checker, location, "the incomplete type '%s' has no size", NAME_OF(type));
    if (syntax->token->kind == TOKEN_SIZEOF)
        return type->is_variable ? extents_take(checker, node_size(checker, type, location))
                                 : node_size(checker, type, location);
    uint32_t declared = operand->kind == EXPRESSION_VARIABLE ? operand->symbol->alignment : 0;
    return constant_integer(checker, BASIC(UNSIGNED_LONG),
                            declared > type_alignment(type) ? declared : type_alignment(type), location);
}

static Expression *bit_cast_check(Checker *checker, Expression *value, const Type *type, Location location) {
    if (expression_is_error(value) || type_is_error(type)) return &checker->error;
    bool is_value =
        type_complete(checker, type, location) && type->kind != TYPE_ARRAY && value->type->kind != TYPE_VOID;
    if (is_value && type_size(type) == type_size(value->type)) return convert_bits(checker, value, type);
    return report_error(checker, location, "the bits of '%s' do not make a '%s'", NAME_OF(value->type),
                        NAME_OF(type));
}

static Expression *cast_check(Checker *checker, const SyntaxExpression *syntax) {
    const Type *type = type_name_check(checker, syntax->type);
    Location location = syntax->token->location;
    storage_forbid(checker, syntax->type->specifiers, "the type of a cast");
    if (syntax->token->kind == TOKEN_BIT_CAST)
        return bit_cast_check(checker, value_check(checker, syntax->operand), type, location);
    Expression *operand =
        (type->kind == TYPE_VOID ? effect_check : expression_check)(checker, syntax->operand);
    return checker->cuda ? cxx_cast(checker, operand, type, syntax->token)
                         : convert_by_cast(checker, operand, type, location);
}

// C11 6.5.1.1. Only the chosen expression is checked, so that a generic function can choose by its types.
const SyntaxExpression *selection_choose(Checker *checker, const SyntaxExpression *syntax) {
    const Type *type = operand_type(checker, syntax->callee);
    type = type_decayed(checker->arena, type);
    const SyntaxExpression *chosen = NULL, *fallback = NULL;
    if (type_is_error(type)) return NULL;
    syntax_each (association, syntax->arguments) {
        const Type *candidate = association->type ? type_name_check(checker, association->type) : NULL;
        if (candidate && type_is_error(candidate)) return NULL;
        if (candidate && !type_is_compatible(candidate, type)) continue;
        const SyntaxExpression **slot = candidate ? &chosen : &fallback;
        if (*slot)
            report_error(checker, association->first->location, "_Generic already has a case for %s",
                         candidate ? NAME_OF(type) : "default");
        *slot = association->operand;
    }
    if (!chosen && !fallback)
        report_error(checker, syntax->token->location, "_Generic has no case for '%s'", NAME_OF(type));
    return chosen ? chosen : fallback;
}

static Expression *kind_check(Checker *checker, const SyntaxExpression *syntax) {
    const Token *token = syntax->token;
    StringLiteral string;
    switch (syntax->kind) {
    case SYNTAX_NAME: return name_check(checker, syntax);
    case SYNTAX_CHECKED: return syntax->checked;
    case SYNTAX_ELEMENT: {
        uint32_t mark = pack_enter(checker, syntax->expansion, syntax->count);
        Expression *element = expression_check(checker, syntax->left);
        scope_close(checker, mark);
        return element;
    }
    case SYNTAX_EXPANSION:
        return report_error(checker, token->location, "expanding a pack here is not supported");
    case SYNTAX_FOLD: return fold_check(checker, syntax);
    case SYNTAX_PACK_SIZE: return pack_size_check(checker, token);
    case SYNTAX_THIS: return this_check(checker, token->location);
    case SYNTAX_LAMBDA: return lambda_check(checker, syntax);
    case SYNTAX_CONSTRUCTION:
        return construction_check(checker, type_name_check(checker, syntax->type), syntax->initializer);
    case SYNTAX_NUMBER: return number_check(checker, token);
    case SYNTAX_STRING:
        return string_check(checker, syntax, &string) ? variable_string(checker, &string, token->location)
                                                      : &checker->error;
    case SYNTAX_TYPE:
        return node_new(checker, EXPRESSION_CURRENT, type_name_check(checker, syntax->type), token->location);
    case SYNTAX_PREFIX:
    case SYNTAX_POSTFIX: {
        bool measures =
            token->kind == TOKEN_SIZEOF || token->kind == TOKEN_ALIGNOF || token->kind == TOKEN_ALIGNAS;
        return (measures ? measure_check : unary_check)(checker, syntax);
    }
    case SYNTAX_BINARY: return binary_check(checker, syntax);
    case SYNTAX_CONDITIONAL: return conditional_check(checker, syntax);
    case SYNTAX_INDEX: return index_check(checker, syntax);
    case SYNTAX_MEMBER: return member_check(checker, syntax);
    case SYNTAX_CALL: return call_check(checker, syntax);
    case SYNTAX_CAST: return cast_check(checker, syntax);
    case SYNTAX_LITERAL:
        if (!syntax->type && checker->cuda) return list_check(checker, syntax->initializer);
        if (!syntax->type)
            return report_error(checker, token->location,
                                "this list needs its type in front, as in (float2){1, 2}");
        return variable_literal(checker, type_name_check(checker, syntax->type), syntax->initializer);
    case SYNTAX_SELECTION:
        syntax = selection_choose(checker, syntax);
        return syntax ? expression_check(checker, syntax) : &checker->error;
    case SYNTAX_OFFSETOF: return offsetof_check(checker, syntax);
    default: return statement_expression_check(checker, syntax);
    }
}

Expression *expression_check(Checker *checker, const SyntaxExpression *syntax) {
    if (!nesting_enter(checker, syntax->token->location)) return &checker->error;
    Expression *outside = checker->context.extents;
    checker->context.extents = NULL;
    Expression *expression = kind_check(checker, syntax);
    if (outside || checker->context.extents) expression = extents_sequence(checker, expression, outside);
    nesting_leave(checker);
    if (!expression_is_error(expression)) return expression;
    // Something has come from a declaration with an error, by a way that names no symbol.
    if (!checker->diagnostics->error_count)
        report_problem(checker, checker->last_problem, syntax->token->location);
    return &checker->error;
}

Expression *value_check(Checker *checker, const SyntaxExpression *syntax) {
    return convert_to_value(checker, expression_check(checker, syntax));
}

static void calls_discard(Expression *expression) {
    switch (expression->kind) {
    case EXPRESSION_CALL: expression->flags |= IS_DISCARDED; break;
    case EXPRESSION_CONDITIONAL: calls_discard(expression->left); // fall through
    case EXPRESSION_COMMA: calls_discard(expression->right); break;
    case EXPRESSION_CONVERT: calls_discard(expression->left); break;
    case EXPRESSION_DEREFERENCE: // of a reference, which is read only if it is volatile
        if (expression->left->type->is_reference && !(expression->type->qualifiers & QUALIFIER_VOLATILE))
            calls_discard(expression->left);
        break;
    case EXPRESSION_STATEMENTS:
        if (expression->result) calls_discard(expression->result);
        break;
    default: break;
    }
}

// A place's address is still computed and its bounds checked, but it is read only if it is volatile.
Expression *effect_make(Checker *checker, Expression *expression) {
    calls_discard(expression);
    if (!expression_is_place(expression) ||
        (expression->type->qualifiers & QUALIFIER_VOLATILE && type_is_scalar(expression->type)))
        return convert_to_value(checker, expression);
    return node_pair(checker, EXPRESSION_CONVERT, BASIC(VOID), expression, NULL);
}

Expression *effect_check(Checker *checker, const SyntaxExpression *syntax) {
    return effect_make(checker, expression_check(checker, syntax));
}
