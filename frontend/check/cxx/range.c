// What C++ defines through a variable that has no name: range-based for, structured bindings and anonymous
// unions.
#include "frontend/check/cxx.h"

// The loop that a range-based one stands for (C++17 [stmt.ranged]), as syntax around checked variables.
typedef struct Iteration {
    SyntaxExpression *condition, *step, *element;
} Iteration;

static SyntaxExpression *syntax_operator(Checker *checker, SyntaxExpressionKind kind, TokenKind operator_kind,
                                         SyntaxExpression *left, SyntaxExpression *right) {
    const Token *token = checker_new(checker, Token, operator_kind, .location = left->first->location);
    return checker_new(checker, SyntaxExpression, kind, 0, token, token, .left = left, .right = right);
}

static Expression *hidden_copy(Checker *checker, Expression *value) {
    return variable_hidden(checker, type_decayed(checker->arena, value->type),
                           syntax_initializer(checker, value), value->location);
}

// An index lets the array stay in registers once the loop is unrolled.
static Iteration array_iterate(Checker *checker, Expression *array) {
    int64_t length = array->type->array.extent.length;
    const Type *type = length > INT32_MAX ? BASIC(LONG) : BASIC(INT);
    Expression *index = hidden_copy(checker, constant_integer(checker, type, 0, array->location));
    SyntaxExpression *counter = syntax_checked(checker, index),
                     *end = syntax_checked(checker, constant_integer(checker, type, length, array->location));
    Expression *element = element_make(checker, array, convert_to_value(checker, index), array->location);
    return (Iteration){syntax_operator(checker, SYNTAX_BINARY, TOKEN_LESS, counter, end),
                       syntax_operator(checker, SYNTAX_PREFIX, TOKEN_INCREMENT, counter, NULL),
                       syntax_checked(checker, element)};
}

// `range.begin()` or `begin(range)`, and the same for `end`.
static SyntaxExpression *iterator_make(Checker *checker, Expression *range, const char *word,
                                       bool is_member) {
    SyntaxExpression *object = syntax_checked(checker, range);
    const Token *name = syntax_invent_name(checker->arena, object->token, checker_word(checker, word));
    SyntaxExpression *callee = checker_new(checker, SyntaxExpression, SYNTAX_NAME, 0, name, .token = name);
    SyntaxExpression call = {
        SYNTAX_CALL,
        0,
        name,
        name,
        .callee = is_member ? syntax_operator(checker, SYNTAX_MEMBER, TOKEN_DOT, object, callee) : callee,
        .arguments = is_member ? NULL : object,
        .close = name};
    return syntax_checked(checker, hidden_copy(checker, expression_check(checker, &call)));
}

static Iteration object_iterate(Checker *checker, Expression *range) {
    bool is_member =
        lookup_member(checker, range->type->tag->scope, checker_word(checker, "begin"), WANT_ANY).symbol;
    SyntaxExpression *begin = iterator_make(checker, range, "begin", is_member),
                     *end = iterator_make(checker, range, "end", is_member);
    return (Iteration){syntax_operator(checker, SYNTAX_BINARY, TOKEN_NOT_EQUAL, begin, end),
                       syntax_operator(checker, SYNTAX_PREFIX, TOKEN_INCREMENT, begin, NULL),
                       syntax_operator(checker, SYNTAX_PREFIX, TOKEN_STAR, begin, NULL)};
}

// A list is an array of the type of its first element.
static Expression *list_keep(Checker *checker, const Expression *list) {
    const SyntaxInitializer *first = list->list->elements;
    if (!first || !first->expression)
        return report_error(checker, list->location, "the first element of this list must give its type");
    const Type *element = type_decayed(checker->arena, operand_type(checker, first->expression));
    const Type *type = array_check(checker, type_qualified(checker->arena, element, QUALIFIER_CONST),
                                   (Extent){.length = -1}, list->location);
    return variable_hidden(checker, type, list->list, list->location);
}

static Expression *range_keep(Checker *checker, Expression *range) {
    if (range->kind == EXPRESSION_LIST) return list_keep(checker, range);
    if (expression_is_error(range) || range->kind == EXPRESSION_VARIABLE) return range;
    const Type *type =
        (expression_is_lvalue(range) ? type_reference : type_rvalue_reference)(checker->arena, range->type);
    return variable_hidden(checker, type, syntax_initializer(checker, range), range->location);
}

void range_check(Checker *checker, const SyntaxStatement *syntax) {
    Expression *range = range_keep(checker, expression_check(checker, syntax->expression));
    const Type *type = range->type;
    if (!type_is_aggregate(type) || type->is_variable || !type_complete(checker, type, range->location)) {
        if (!type_is_error(type))
            report_error(checker, range->location,
                         "'%s' is no range: an array, or an object with begin and end", NAME_OF(type));
        checker->context.body->is_broken = true;
        return;
    }
    Iteration iteration = (type->kind == TYPE_ARRAY ? array_iterate : object_iterate)(checker, range);
    SyntaxDeclaration declaration = *syntax->start->declaration;
    SyntaxDeclarator declarator = *declaration.last;
    declarator.initializer = &(SyntaxInitializer){iteration.element->token, .expression = iteration.element};
    declaration.declarators = declaration.last = &declarator;
    SyntaxStatement first = {
        SYNTAX_DECLARATION, .token = declaration.token, .declaration = &declaration,
        .next = &(SyntaxStatement){SYNTAX_BLOCK, .token = syntax->token, .body = syntax->body}};
    statement_check(checker, &(SyntaxStatement){
                                 SYNTAX_LOOP, .token = syntax->token, syntax->attributes, iteration.condition,
                                 &(SyntaxStatement){SYNTAX_BLOCK, .token = syntax->token, .body = &first},
                                 .step = iteration.step});
}

static void alias_declare(Checker *checker, const Token *name, Expression *part) {
    Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, name, part->type);
    symbol->replacement = part;
    symbol->is_alias = true;
    scope_declare(checker, symbol);
}

// What a class's own parts are, where C++ goes by std::tuple_size.
static Expression *parts_find(Checker *checker, Expression *object, Location location) {
    const Tag *tag = object->type->tag;
    if (tag_is_library(checker, tag, "array")) return node_member(checker, object, tag->members.items);
    if (tag->is_vector || !(checker_word(checker, "tuple_size")->flags & NAME_IS_DECLARED)) return object;
    return report_error(checker, location,
                        "structured bindings are not supported in a file that specializes std::tuple_size");
}

void bindings_declare(Checker *checker, const SyntaxDeclarator *declarator, Expression *whole) {
    if (whole->type->kind == TYPE_RECORD) whole = parts_find(checker, whole, declarator->name->location);
    const Type *type = whole->type;
    int64_t count = 0, parts = type->kind == TYPE_ARRAY    ? type->array.extent.length
                               : type->kind == TYPE_RECORD ? (int64_t)type->tag->members.count
                                                           : 0;
    syntax_each (name, declarator->bindings) count++;
    if (type->kind == TYPE_RECORD)
        vec_each (member, &type->tag->members)
            if (!member->name) parts = 0;
    if (count != parts && !type_is_error(type))
        report_error(checker, declarator->name->location,
                     "'%s' has not just %lld elements or members of its own", NAME_OF(type),
                     (long long)count);
    int64_t index = 0;
    syntax_each (name, declarator->bindings) {
        Location location = name->token->location;
        alias_declare(checker, name->token,
                      count != parts ? &checker->error
                      : type->kind == TYPE_ARRAY
                          ? element_make(checker, whole,
                                         constant_integer(checker, BASIC(LONG), index, location), location)
                          : node_member(checker, whole, &type->tag->members.items[index]));
        index++;
    }
}

static void members_alias(Checker *checker, const Token *at, Expression *whole) {
    vec_each (member, &whole->type->tag->members) {
        Expression *part = node_member(checker, whole, member);
        if (member->name)
            alias_declare(checker, syntax_invent_name(checker->arena, at, member->name), part);
        else if (part->type->kind == TYPE_RECORD)
            members_alias(checker, at, part);
    }
}

// One that is static or shared has storage, so a lambda does not capture its members.
void anonymous_union_declare(Checker *checker, const SyntaxDeclaration *declaration, const Type *type) {
    const Token *name =
        syntax_invent_name(checker->arena, declaration->token,
                           checker_word(checker, arena_format(checker->arena, "union %u", checker->serial)));
    variable_declare(checker, declaration, &(SyntaxDeclarator){.name = name}, type);
    Symbol *whole = scope_find_here(checker, name->name);
    whole->usage.is_tracked = false;
    if (!type_is_error(whole->type))
        members_alias(checker, declaration->token,
                      lookup_use(checker, &(Lookup){.symbol = whole}, name, NULL));
}

bool symbol_is_local(const Symbol *symbol) {
    if (symbol->kind != SYMBOL_VARIABLE || symbol->storage) return false;
    const Expression *whole = symbol->replacement;
    if (!symbol->is_alias) return !whole;
    while (whole->kind == EXPRESSION_MEMBER) whole = whole->left;
    return whole->kind != EXPRESSION_VARIABLE || !whole->symbol->storage;
}
