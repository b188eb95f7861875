// What the grammar, its actions and its token feed share. A bison location is a symbol's first token.
#pragma once

#include "frontend/parser/syntax.h"

#define List(T)                                                                                              \
    struct {                                                                                                 \
        T *first, *last;                                                                                     \
    }
#define list_start(list, node) ((list).first = (list).last = (node))
#define list_append(list, node) ((list).last = *((list).last ? &(list).last->next : &(list).first) = (node))

// All that the grammar needs to know of a name.
typedef enum NameClass { NAME_UNDECLARED, NAME_TYPE, NAME_VALUE } NameClass;

typedef struct Shadowed {
    Name *name;
    void *binding;
} Shadowed;

typedef struct Parser {
    Arena *arena;
    Diagnostics *diagnostics;
    bool cuda;
    const Token *first, *cursor;
    const Token *previous, *current; // the last two that were fed
    const Token *error;              // where the last syntax error was found
    bool lacks_semicolon;            // and whether a semicolon at the end of the line before would mend it
    bool starts_old_parameters;      // feed OLD_STYLE next
    bool in_body;
    const Token *after_parameters; // the token that follows the last parameter list
    const Token *body_end;         // the `}` of the last function
    const Token *attributes_end;   // the `]` of the last attribute list
    Vec(Shadowed) scope;           // undone back to a mark when a scope closes
    Vec(Shadowed) generics;        // undone at the end of the declaration
    SyntaxUnit unit;
} Parser;

// feed.c
int parser_next_token(Parser *parser);
// The lookahead as the scopes now stand.
int parser_reclassify(const Parser *parser, int lookahead);
bool parser_starts_specifiers(const Token *token);

// names.c
NameClass parser_name_class(const Name *name);
void parser_declare(Parser *parser, const Token *name, NameClass class);
void parser_declare_generic(Parser *parser, const Token *name);
void parser_declare_parameters(Parser *parser, const SyntaxDeclarator *declarator);
void parser_close_scope(Parser *parser, uint32_t mark);
void parser_close_generics(Parser *parser);
void parser_forget_names(Parser *parser);

// recover.c
typedef struct Expected {
    bool semicolon, comma, paren, bracket, brace, expression, declaration, name;
    const char *only; // if one token alone would do
} Expected;
void parser_report(Parser *parser, const Token *token, const Expected *expected);
// Skips the statement or declaration that began at `start`. Returns NULL if parsing should stop.
SyntaxDeclaration *parser_recover(Parser *parser, const Token *start);

// actions.c
#define parser_node(parser, T, ...) ((T *)arena_copy((parser)->arena, &(T){__VA_ARGS__}, sizeof(T)))
SyntaxExpression *parser_operator(Parser *parser, SyntaxExpressionKind kind, const Token *first,
                                  const Token *token, SyntaxExpression *left, SyntaxExpression *right);
SyntaxStatement *parser_statement(Parser *parser, SyntaxStatementKind kind, const Token *token,
                                  SyntaxExpression *expression, SyntaxStatement *body);
SyntaxStatement *parser_declaration_statement(Parser *parser, SyntaxDeclaration *declaration);
SyntaxStatement *parser_loop(Parser *parser, const Token *token, SyntaxStatement *start,
                             SyntaxExpression *condition, SyntaxExpression *step, SyntaxStatement *body);
SyntaxStatement *parser_label(Parser *parser, SyntaxStatement *label, SyntaxStatement *statement);
SyntaxAttribute *parser_attribute(Parser *parser, const Token *name, bool is_bracketed,
                                  SyntaxExpression *arguments);
SyntaxAttribute *parser_join_attributes(SyntaxAttribute *first, SyntaxAttribute *rest);
// Each of these makes the specifiers if they are NULL.
SyntaxSpecifiers *parser_add_word(Parser *parser, SyntaxSpecifiers *specifiers, const Token *word);
SyntaxSpecifiers *parser_add_attributes(Parser *parser, SyntaxSpecifiers *specifiers,
                                        SyntaxAttribute *attributes);
SyntaxSpecifiers *parser_add_type(Parser *parser, SyntaxSpecifiers *specifiers, SyntaxTag *tag,
                                  SyntaxExpression *type_of);
SyntaxTag *parser_tag(Parser *parser, const Token *keyword, SyntaxAttribute *attributes, const Token *name);
SyntaxDeclarator *parser_declarator(Parser *parser, const Token *name);
SyntaxDeclarator *parser_derive(Parser *parser, SyntaxDeclarator *declarator, SyntaxDerivation *derivation);
SyntaxDeclarator *parser_derive_pointer(Parser *parser, const Token *token,
                                        const SyntaxSpecifiers *qualifiers, SyntaxDeclarator *declarator);
SyntaxDerivation *parser_array(Parser *parser, const Token *open, const SyntaxSpecifiers *qualifiers,
                               SyntaxExpression *length, const Token *close);
SyntaxDerivation *parser_function(Parser *parser, const Token *open, SyntaxDeclaration *parameters,
                                  bool is_variadic);
SyntaxDerivation *parser_old_function(Parser *parser, const Token *open, SyntaxExpression *names);
// A NULL declarator adds none.
SyntaxDeclaration *parser_declaration(Parser *parser, const Token *token, SyntaxSpecifiers *specifiers,
                                      SyntaxDeclarator *declarator);
SyntaxDeclaration *parser_add_declarator(SyntaxDeclaration *declaration, SyntaxDeclarator *declarator);
// Brings the last declarator's name into scope.
SyntaxDeclaration *parser_declare_last(Parser *parser, SyntaxDeclaration *declaration);
SyntaxDeclaration *parser_simple_type(Parser *parser, const Token *word);
// C++'s `float(x)`, which is a cast, and `float2()` or `half2(a, b)`, which are compound literals.
SyntaxExpression *parser_construction(Parser *parser, const Token *type, SyntaxExpression *arguments);
