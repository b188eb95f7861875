// What the grammar's actions call to build the tree.
#include "frontend/parser/grammar.h"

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
    const Token *token = declaration ? declaration->token : parser->feed.current;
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

// Of those in double brackets, GCC's own count, and two of the standard's.
SyntaxAttribute *parser_standard_attribute(Parser *parser, const SyntaxPath *path,
                                           SyntaxExpression *arguments) {
    const Token *name = path->name, *space = path->qualifier ? path->qualifier->name : NULL;
    if (space)
        return token_is_word(space, "gnu") || token_is_word(space, "__gnu__")
                   ? parser_attribute(parser, name, false, arguments)
                   : NULL;
    AttributeKind kind = token_is_word(name, "maybe_unused")        ? ATTRIBUTE_UNUSED
                         : token_is_word(name, "no_unique_address") ? ATTRIBUTE_NO_UNIQUE_ADDRESS
                                                                    : ATTRIBUTE_UNKNOWN;
    return kind == ATTRIBUTE_UNKNOWN ? NULL : parser_node(parser, SyntaxAttribute, kind, .token = name);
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
    case TOKEN_AUTO: specifiers->type_count += parser->cuda && specifiers->type_count; break;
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
    if (!specifiers) specifiers = specifiers_continue(parser, NULL, parser->feed.current);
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
    specifiers->after_body = tag && tag->open;
    return specifiers;
}

SyntaxSpecifiers *parser_add_path(Parser *parser, SyntaxSpecifiers *specifiers, SyntaxPath *path) {
    specifiers = specifiers_continue(parser, specifiers, path->range.first);
    specifiers->type_count++;
    specifiers->name = path->name;
    specifiers->path = path;
    return specifiers;
}

SyntaxTag *parser_tag(Parser *parser, const Token *keyword, SyntaxAttribute *attributes,
                      SyntaxExpression *name) {
    SyntaxTag *tag =
        parser_node(parser, SyntaxTag, keyword, name ? name->token : NULL, name ? name->path : NULL,
                    .is_scoped = keyword->kind == TOKEN_ENUM && token_is_class_key(keyword + 1),
                    .attributes = attributes);
    if (parser->cuda && name) parser_declare_tag(parser, tag);
    return tag;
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
    parser->after_declarator = close + 1;
    return parser_node(parser, SyntaxDerivation, DERIVE_ARRAY, open, qualifiers ? qualifiers->keywords : 0,
                       .array = {length, close});
}

SyntaxDerivation *parser_function(Parser *parser, const Token *open, SyntaxDeclaration *parameters,
                                  bool is_variadic) {
    parser->after_parameters = parser->feed.cursor;
    parser->in_member = parser->cuda && !parser->in_body && parser_home(parser)->kind == REGION_CLASS;
    return parser_node(parser, SyntaxDerivation, DERIVE_FUNCTION, open,
                       .function = {parameters, NULL, is_variadic});
}

// The closing parenthesis needs no lookahead, so the cursor is at what follows it.
SyntaxDerivation *parser_old_function(Parser *parser, const Token *open, SyntaxExpression *names) {
    if (!parser->in_body && !parser->cuda && parser_starts_specifiers(parser, parser->feed.cursor))
        parser->next_kind = GRAMMAR_OLD_STYLE;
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
    const SyntaxDeclarator *declarator = declaration->last;
    const SyntaxSpecifiers *specifiers = declaration->specifiers;
    syntax_each (name, declarator->bindings)
        parser_declare(parser, name->token, (Meaning){.class = NAME_VALUE});
    if (!declarator->name || declarator->path || specifiers->is_special) return declaration;
    Meaning meaning = {.class = NAME_VALUE};
    if (specifiers->keywords & KEYWORD_BIT(TOKEN_TYPEDEF)) {
        if (parser->cuda && !declarator->derivations) meaning = parser_specifiers_meaning(parser, specifiers);
        meaning.class = NAME_TYPE;
    }
    meaning.is_template = parser->cuda && !parser->in_body && parser->region->kind == REGION_TEMPLATE;
    parser_declare(parser, declarator->name, meaning);
    return declaration;
}

SyntaxDeclaration *parser_parameter(Parser *parser, SyntaxDeclaration *parameter) {
    if (parameter->last->name)
        parser_declare_local(parser, parameter->last->name, (Meaning){.class = NAME_VALUE});
    return parameter;
}

SyntaxDeclaration *parser_type_name(Parser *parser, SyntaxSpecifiers *specifiers,
                                    SyntaxDeclarator *declarator) {
    return parser_declaration(parser, specifiers->token, specifiers,
                              declarator ? declarator : parser_declarator(parser, NULL));
}

SyntaxExpression *parser_name(Parser *parser, const Token *name, SyntaxPath *path) {
    if (!path) return parser_operator(parser, SYNTAX_NAME, name, name, NULL, NULL);
    return parser_node(parser, SyntaxExpression, SYNTAX_NAME, 0, path->range.first, path->name, .path = path);
}

SyntaxPath *parser_path(Parser *parser, const Token *name) {
    return parser_node(parser, SyntaxPath, name, .range = {name, name + 1});
}

SyntaxInitializer *parser_arguments(Parser *parser, const Token *open, SyntaxExpression *arguments) {
    SyntaxInitializer *list = parser_node(parser, SyntaxInitializer, open, true, .in_parentheses = true),
                      **end = &list->elements;
    for (SyntaxExpression *argument = arguments; argument; argument = argument->next) {
        *end = parser_node(parser, SyntaxInitializer, argument->first, .expression = argument);
        end = &(*end)->next;
    }
    return list;
}

SyntaxStatement *parser_condition(Parser *parser, SyntaxExpression *expression,
                                  SyntaxDeclaration *declaration) {
    if (expression) return parser_statement(parser, SYNTAX_IF, expression->first, expression, NULL);
    const Token *name = declaration->last->name;
    SyntaxStatement *statement =
        parser_statement(parser, SYNTAX_IF, name, parser_name(parser, name, NULL), NULL);
    statement->start = parser_declaration_statement(parser, declaration);
    return statement;
}

SyntaxStatement *parser_branch(SyntaxStatement *condition, SyntaxStatementKind kind, const Token *token,
                               SyntaxStatement *body, SyntaxStatement *otherwise) {
    condition->kind = kind;
    condition->token = token;
    condition->is_constexpr = token[1].kind == TOKEN_CONSTEXPR;
    condition->body = body;
    condition->otherwise = otherwise;
    return condition;
}

// `while (T x = e) body` is `while (true) if (T x = e) body else break;`.
SyntaxStatement *parser_while(Parser *parser, const Token *token, SyntaxStatement *condition,
                              SyntaxStatement *body) {
    if (!condition->start) return parser_loop(parser, token, NULL, condition->expression, NULL, body);
    SyntaxStatement *exit = parser_statement(parser, SYNTAX_BREAK, token, NULL, NULL);
    return parser_loop(parser, token, NULL, NULL, NULL,
                       parser_branch(condition, SYNTAX_IF, token, body, exit));
}

SyntaxAssembly *parser_add_section(SyntaxAssembly *assembly, SyntaxOperand *operands) {
    SyntaxOperand **sections[] = {&assembly->outputs, &assembly->inputs, &assembly->clobbers};
    if (assembly->section_count < COUNT_OF(sections)) *sections[assembly->section_count] = operands;
    assembly->section_count++;
    return assembly;
}
