// What the grammar's actions call to build the tree.
#include "frontend/parser/parser.h"

SyntaxExpression *parser_operator(Parser *parser, SyntaxExpressionKind kind, const Token *first,
                                  const Token *token, SyntaxExpression *left, SyntaxExpression *right) {
    SyntaxExpression *expression = arena_new(parser->arena, SyntaxExpression);
    expression->kind = kind;
    expression->first = first;
    expression->token = token;
    expression->left = left;
    expression->right = right;
    return expression;
}

SyntaxStatement *parser_statement(Parser *parser, SyntaxStatementKind kind, const Token *token,
                                  SyntaxExpression *expression, SyntaxStatement *body) {
    return parser_node(parser, SyntaxStatement, kind, token, .expression = expression, .body = body);
}

SyntaxStatement *parser_declaration_statement(Parser *parser, SyntaxDeclaration *declaration) {
    const Token *token = declaration ? declaration->token : parser->current;
    return parser_node(parser, SyntaxStatement, SYNTAX_DECLARATION, token, .declaration = declaration);
}

SyntaxStatement *parser_loop(Parser *parser, const Token *token, SyntaxStatement *start,
                             SyntaxExpression *condition, SyntaxExpression *step, SyntaxStatement *body) {
    SyntaxStatement *loop = parser_statement(parser, SYNTAX_LOOP, token, condition, body);
    loop->start = start;
    loop->step = step;
    return loop;
}

SyntaxStatement *parser_label(Parser *parser, SyntaxStatement *label, SyntaxStatement *statement) {
    label->next = statement;
    return parser_statement(parser, SYNTAX_BLOCK, label->token, NULL, label);
}

SyntaxAttribute *parser_attribute(Parser *parser, const Token *name, bool is_bracketed,
                                  SyntaxExpression *arguments) {
    AttributeKind kind = syntax_attribute_kind(name, is_bracketed);
    if (kind == ATTRIBUTE_UNKNOWN && !is_bracketed) return NULL;
    if (kind == ATTRIBUTE_GENERIC)
        syntax_each (argument, arguments)
            if (argument->kind == SYNTAX_NAME) parser_declare_generic(parser, argument->token);
    return parser_node(parser, SyntaxAttribute, kind, is_bracketed, name, arguments, NULL);
}

SyntaxAttribute *parser_join_attributes(SyntaxAttribute *first, SyntaxAttribute *rest) {
    SyntaxAttribute **end = &first;
    while (*end) end = &(*end)->next;
    *end = rest;
    return first;
}

static SyntaxSpecifiers *specifiers_continue(Parser *parser, SyntaxSpecifiers *specifiers,
                                             const Token *token) {
    if (!specifiers) return parser_node(parser, SyntaxSpecifiers, .token = token);
    specifiers->after_body = false;
    return specifiers;
}

SyntaxSpecifiers *parser_add_word(Parser *parser, SyntaxSpecifiers *specifiers, const Token *word) {
    specifiers = specifiers_continue(parser, specifiers, word);
    switch (word->kind) {
    case TOKEN_IDENTIFIER: specifiers->name = word; // fall through
    case TOKEN_VOID:
    case TOKEN_BOOL:
    case TOKEN_CHAR:
    case TOKEN_INT:
    case TOKEN_FLOAT:
    case TOKEN_DOUBLE:
    case TOKEN_FLOAT16:
    case TOKEN_BFLOAT16: specifiers->type_count += specifiers->type_count < 2; break;
    case TOKEN_LONG: specifiers->long_count += specifiers->long_count < 3; return specifiers;
    case TOKEN_SHORT:
    case TOKEN_SIGNED:
    case TOKEN_UNSIGNED:
        if (specifiers->keywords & KEYWORD_BIT(word->kind)) specifiers->type_count = 2;
        break;
    default: break;
    }
    if (word->kind != TOKEN_IDENTIFIER) specifiers->keywords |= KEYWORD_BIT(word->kind);
    return specifiers;
}

SyntaxSpecifiers *parser_add_attributes(Parser *parser, SyntaxSpecifiers *specifiers,
                                        SyntaxAttribute *attributes) {
    if (!specifiers) specifiers = specifiers_continue(parser, NULL, parser->current);
    bool shapes_tag = specifiers->after_body && attributes && attributes->token->kind == TOKEN_IDENTIFIER &&
                      (attributes->kind == ATTRIBUTE_PACKED || attributes->kind == ATTRIBUTE_ALIGNED);
    SyntaxAttribute **list = shapes_tag ? &specifiers->tag->attributes : &specifiers->attributes;
    *list = parser_join_attributes(attributes, *list);
    return specifiers;
}

SyntaxSpecifiers *parser_add_type(Parser *parser, SyntaxSpecifiers *specifiers, SyntaxTag *tag,
                                  SyntaxExpression *type_of) {
    specifiers = specifiers_continue(parser, specifiers, tag ? tag->keyword : type_of->first);
    specifiers->type_count++;
    specifiers->tag = tag;
    specifiers->type_of = type_of;
    specifiers->after_body = tag && tag->has_body;
    return specifiers;
}

SyntaxTag *parser_tag(Parser *parser, const Token *keyword, SyntaxAttribute *attributes, const Token *name) {
    if (parser->cuda && name && parser_name_class(name->name) == NAME_UNDECLARED)
        parser_declare(parser, name, NAME_TYPE);
    return parser_node(parser, SyntaxTag, keyword, name, .attributes = attributes);
}

SyntaxDeclarator *parser_declarator(Parser *parser, const Token *name) {
    return parser_node(parser, SyntaxDeclarator, .name = name);
}

SyntaxDeclarator *parser_derive(Parser *parser, SyntaxDeclarator *declarator, SyntaxDerivation *derivation) {
    if (!declarator) declarator = parser_declarator(parser, NULL);
    if (!declarator->outermost) declarator->outermost = derivation;
    derivation->next = declarator->derivations;
    declarator->derivations = derivation;
    return declarator;
}

SyntaxDeclarator *parser_derive_pointer(Parser *parser, const Token *token,
                                        const SyntaxSpecifiers *qualifiers, SyntaxDeclarator *declarator) {
    SyntaxDerivation *derivation =
        parser_node(parser, SyntaxDerivation, token->kind == TOKEN_STAR ? DERIVE_POINTER : DERIVE_REFERENCE,
                    token, .qualifiers = qualifiers ? qualifiers->keywords : 0);
    declarator = parser_derive(parser, declarator, derivation);
    if (qualifiers)
        declarator->attributes = parser_join_attributes(qualifiers->attributes, declarator->attributes);
    return declarator;
}

SyntaxDerivation *parser_array(Parser *parser, const Token *open, const SyntaxSpecifiers *qualifiers,
                               SyntaxExpression *length, const Token *close) {
    return parser_node(parser, SyntaxDerivation, DERIVE_ARRAY, open, qualifiers ? qualifiers->keywords : 0,
                       .array = {length, close});
}

SyntaxDerivation *parser_function(Parser *parser, const Token *open, SyntaxDeclaration *parameters,
                                  bool is_variadic) {
    parser->after_parameters = parser->cursor;
    return parser_node(parser, SyntaxDerivation, DERIVE_FUNCTION, open,
                       .function = {parameters, NULL, is_variadic});
}

// The closing parenthesis needs no lookahead, so the cursor is at what follows it.
SyntaxDerivation *parser_old_function(Parser *parser, const Token *open, SyntaxExpression *names) {
    parser->starts_old_parameters = !parser->in_body && parser_starts_specifiers(parser->cursor);
    return parser_node(parser, SyntaxDerivation, DERIVE_FUNCTION, open, .function = {.names = names});
}

SyntaxDeclaration *parser_declaration(Parser *parser, const Token *token, SyntaxSpecifiers *specifiers,
                                      SyntaxDeclarator *declarator) {
    return parser_node(parser, SyntaxDeclaration, DECLARE_NAMES, token, .specifiers = specifiers,
                       .declarators = declarator, .last = declarator);
}

SyntaxDeclaration *parser_add_declarator(SyntaxDeclaration *declaration, SyntaxDeclarator *declarator) {
    declaration->last->next = declarator;
    declaration->last = declarator;
    return declaration;
}

SyntaxDeclaration *parser_declare_last(Parser *parser, SyntaxDeclaration *declaration) {
    bool is_typedef = declaration->specifiers->keywords & KEYWORD_BIT(TOKEN_TYPEDEF);
    if (declaration->last->name)
        parser_declare(parser, declaration->last->name, is_typedef ? NAME_TYPE : NAME_VALUE);
    return declaration;
}

SyntaxDeclaration *parser_simple_type(Parser *parser, const Token *word) {
    return parser_declaration(parser, word, parser_add_word(parser, NULL, word),
                              parser_declarator(parser, NULL));
}

SyntaxExpression *parser_construction(Parser *parser, const Token *type, SyntaxExpression *arguments) {
    SyntaxDeclaration *name = parser_simple_type(parser, type);
    if (arguments && !arguments->next)
        return parser_node(parser, SyntaxExpression, SYNTAX_CAST, 0, type, type, .type = name,
                           .operand = arguments);
    SyntaxInitializer *list = parser_node(parser, SyntaxInitializer, .token = type), **end = &list->elements;
    for (SyntaxExpression *argument = arguments; argument; argument = argument->next) {
        *end = parser_node(parser, SyntaxInitializer, argument->first, .expression = argument);
        end = &(*end)->next;
    }
    return parser_node(parser, SyntaxExpression, SYNTAX_LITERAL, 0, type, type, .type = name,
                       .initializer = list);
}
