// What the grammar, its actions and its token feed share. A bison location is a symbol's first token.
#pragma once

#include "frontend/parser/syntax.h"

#define List(T)                                                                                              \
    struct {                                                                                                 \
        T *first, *last;                                                                                     \
    }
#define list_start(list, node) ((list).first = (list).last = (node))
#define list_append(list, node) ((list).last = *((list).last ? &(list).last->next : &(list).first) = (node))

typedef enum NameClass { NAME_UNDECLARED, NAME_TYPE, NAME_VALUE, NAME_NAMESPACE } NameClass;

// A scope of C++ that outlives its text. All specializations of a class template share one.
typedef struct Region {
    enum { REGION_NAMESPACE, REGION_CLASS, REGION_TEMPLATE, REGION_QUALIFIER } kind;
    const Name *name;
    struct Region *parent;
    Vec(struct Region *) others; // searched with it: its bases, or the namespaces that it uses
    uint32_t visit;              // the last search that came here
} Region;

// All that the grammar needs to know of a name.
typedef struct Meaning {
    NameClass class;
    bool is_template, is_dependent;
    Region *members;
    const Region *owner; // around the block that declares it
} Meaning;

typedef struct Shadowed {
    Name *name;
    void *binding;
} Shadowed;

// Where the parser stood as a scope opened.
typedef struct Mark {
    Region *region;
    uint32_t count;
    bool in_body;
} Mark;

// A path that is being fed, or the angle brackets of a cast or a template's parameters.
typedef struct Frame {
    enum { FRAME_PATH, FRAME_CAST, FRAME_PARAMETERS } kind;
    bool is_type;
    const Token *end;   // of a path
    const Token *close; // of the brackets whose contents are being fed, or NULL
} Frame;

typedef struct Feed {
    const Token *cursor;
    const Token *previous, *current; // the last two that were fed
    const Token *marked;             // the last in front of which NO_TYPE or SPECIAL was fed
    uint32_t frame_count;
    bool follows_type; // the last thing fed was a type's name
} Feed;

// The body of a member function, which is parsed once its class is whole.
typedef struct Deferred {
    SyntaxDeclaration *declaration;
    Region *region;
    const Token *start, *end;
} Deferred;

typedef struct Parser {
    Arena *arena;
    Names *names;
    Diagnostics *diagnostics;
    bool cuda;
    const Token *first;
    uint32_t *partners;   // in C++: for each opening bracket, the index of its closing one
    Feed feed, before;    // after the lookahead was fed, and before
    Vec(Frame) frames;    // the first `feed.frame_count` are in use
    int next_kind;        // to feed before any more tokens, or 0
    const Token *error;   // where the last syntax error was found
    bool lacks_semicolon; // and whether a semicolon at the end of the line before would mend it
    const char *message;  // in C++, what is to be said of it
    Location location;
    bool in_body;
    // Places that the grammar's actions have marked for the feed.
    const Token *after_parameters; // the token that follows the last parameter list
    bool in_member;                // that list is a member function's
    const Token *after_declarator; // and the last name that is being declared
    const Token *type_start;       // only a type can start here
    const Token *tag_name, *base_colon;
    bool base_is_enums;
    const Token *body_end;       // the `}` of the last function
    const Token *attributes_end; // the `]` of the last attribute list
    Vec(Shadowed) scope;         // undone back to a mark when a scope closes
    Vec(Shadowed) generics;      // undone at the end of the declaration
    Region *region;              // NULL in C
    Region *last_class;          // that was closed
    Map meanings;                // by region and name
    Map expanded;                // the end of each pack expansion, by its first token
    uint32_t search_count, depth;
    Vec(Deferred) deferred;
    const Deferred *parsing; // the one that is being parsed
    SyntaxUnit unit;
} Parser;

// feed.c
int parser_next_token(Parser *parser);
// The lookahead as the scopes now stand.
int parser_reclassify(Parser *parser, int lookahead);
// Feeds the token at the cursor as this kind.
int parser_feed(Parser *parser, int kind);
bool parser_starts_specifiers(Parser *parser, const Token *token);
// Whether an undeclared name from `name` to `next` stands where only a type makes sense.
bool parser_is_misspelt_type(Parser *parser, const Token *name, const Token *next);
bool token_is_type_word(const Token *token);
bool token_is_modifier(const Token *token);

// paths.c
typedef struct Path {
    const Token *end;
    Meaning meaning;   // of the whole
    Region *qualifier; // or NULL
    bool is_plain;     // it is one identifier
    bool is_special;   // it names a constructor, a destructor or a conversion function
    bool is_foreign;   // it lies in a namespace or class of which nothing is known
    bool overshoots;   // it ends in the middle of a `>>`
} Path;
bool path_starts(const Token *token);
// Looks ahead over the name that starts at `first`.
Path path_scan(Parser *parser, const Token *first, bool is_member);
void parser_push_frame(Parser *parser, Frame frame);
void path_open(Parser *parser, const Path *path, bool is_type);
// Feeds the `<` at the cursor as the start of a frame, if it is ever closed.
int angles_open(Parser *parser, int frame_kind);
// The next token of the innermost frame; 0 where tokens are fed as anywhere else.
int frame_next_token(Parser *parser);

// ambiguity.c
void partners_find(Parser *parser, uint32_t count);
// The token after this one, or after its closing bracket if it opens one.
const Token *parser_after(const Parser *parser, const Token *token);
// Feeds a token that C++ reads in more ways than one; 0 if it is none of those.
int cxx_next_token(Parser *parser);
const Token *cxx_skip_ignored(Parser *parser, const Token *token);
// Skips the body of a member function, whose first token has just been fed.
void parser_defer_body(Parser *parser, SyntaxDeclaration *declaration);

// names.c
Meaning parser_lookup(Parser *parser, const Name *name);
// A NULL region finds the last member of any class.
Meaning region_lookup(Parser *parser, Region *region, const Name *name);
// The innermost one that can have members.
Region *parser_home(const Parser *parser);
void region_open(Parser *parser, int kind, const Name *name);
void parser_declare(Parser *parser, const Token *name, Meaning meaning);
void parser_declare_local(Parser *parser, const Token *name, Meaning meaning);
void parser_declare_parameter(Parser *parser, const SyntaxDeclaration *parameter);
void parser_declare_generic(Parser *parser, const Token *name);
void parser_declare_parameters(Parser *parser, const SyntaxDeclarator *declarator);
Mark parser_mark(const Parser *parser);
// Returns whether any name has changed its meaning.
bool parser_close_scope(Parser *parser, Mark mark);
// Ends the scopes that a declaration has opened for itself.
void parser_close_item(Parser *parser);
void parser_forget_names(Parser *parser);

// scopes.c: the actions for what has a scope in C++.
SyntaxDeclaration *parser_open_namespace(Parser *parser, const Token *token, SyntaxExpression *names);
SyntaxDeclaration *parser_close_namespace(Parser *parser, SyntaxDeclaration *outermost,
                                          SyntaxDeclaration *members);
SyntaxDeclaration *parser_using(Parser *parser, int kind, const Token *token, const Token *name,
                                SyntaxPath *target);
SyntaxDeclaration *parser_alias(Parser *parser, const Token *name, SyntaxDeclaration *type);
void parser_declare_tag(Parser *parser, const SyntaxTag *tag);
void parser_open_class(Parser *parser, SyntaxTag *tag, const Token *open);
void parser_close_class(Parser *parser, SyntaxTag *tag, const Token *close, Mark outside);
SyntaxDeclarator *parser_qualified_declarator(Parser *parser, SyntaxPath *path);
SyntaxDeclaration *parser_type_parameter(Parser *parser, const Token *token, SyntaxDeclarator *declarator,
                                         SyntaxTemplate *head);
SyntaxDeclaration *parser_add_template(SyntaxDeclaration *declaration, SyntaxTemplate *head);
SyntaxDeclaration *parser_lambda_function(Parser *parser, const Token *token, SyntaxDerivation *parameters);
// What the type that the specifiers name is known to be.
Meaning parser_specifiers_meaning(Parser *parser, const SyntaxSpecifiers *specifiers);

// packs.c
SyntaxExpansion *parser_expansion(Parser *parser, TokenRange pattern, const Token *dots);
SyntaxExpression *parser_expand(Parser *parser, SyntaxExpression *pattern, const Token *dots);
// Makes a type name a parameter pack. `name` may be NULL.
SyntaxDeclaration *parser_pack(Parser *parser, SyntaxDeclaration *parameter, const Token *dots,
                               const Token *name);
// The expression, or the fold that it turns out to be.
SyntaxExpression *parser_parenthesize(Parser *parser, SyntaxExpression *inner, const Token *open,
                                      const Token *close);

// recover.c
typedef struct Expected {
    bool semicolon, comma, paren, bracket, brace, expression, declaration, name;
    const char *only; // if one token alone would do
} Expected;
void parser_report(Parser *parser, const Token *token, const Expected *expected);
// Skips the item of a block, or else the outermost declaration, that began at `start`. Returns NULL if
// parsing should stop.
SyntaxDeclaration *parser_recover(Parser *parser, const Token *start, const Mark *block);
// After an error in the prototype that follows a TOKEN_HOST.
SyntaxDeclaration *parser_skip_prototype(Parser *parser, const Token *host, Mark outside);

// The error that was just found, as a declaration that ends at `end`.
SyntaxDeclaration *parser_broken(Parser *parser, const Token *start, const Token *end);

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
SyntaxAttribute *parser_standard_attribute(Parser *parser, const SyntaxPath *path,
                                           SyntaxExpression *arguments);
SyntaxAttribute *parser_join_attributes(SyntaxAttribute *first, SyntaxAttribute *rest);
// Each of these makes the specifiers if they are NULL.
SyntaxSpecifiers *parser_add_word(Parser *parser, SyntaxSpecifiers *specifiers, const Token *word);
SyntaxSpecifiers *parser_add_attributes(Parser *parser, SyntaxSpecifiers *specifiers,
                                        SyntaxAttribute *attributes);
SyntaxSpecifiers *parser_add_type(Parser *parser, SyntaxSpecifiers *specifiers, SyntaxTag *tag,
                                  SyntaxExpression *type_of);
SyntaxTag *parser_tag(Parser *parser, const Token *keyword, SyntaxAttribute *attributes,
                      SyntaxExpression *name);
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
SyntaxDeclaration *parser_parameter(Parser *parser, SyntaxDeclaration *parameter);
SyntaxSpecifiers *parser_add_path(Parser *parser, SyntaxSpecifiers *specifiers, SyntaxPath *path);
SyntaxDeclaration *parser_type_name(Parser *parser, SyntaxSpecifiers *specifiers,
                                    SyntaxDeclarator *declarator);
SyntaxExpression *parser_name(Parser *parser, const Token *name, SyntaxPath *path);
// The path of one identifier.
SyntaxPath *parser_path(Parser *parser, const Token *name);

SyntaxInitializer *parser_arguments(Parser *parser, const Token *open, SyntaxExpression *arguments);
// An `if` or a `switch` with only its condition, which may be a declaration.
SyntaxStatement *parser_condition(Parser *parser, SyntaxExpression *expression,
                                  SyntaxDeclaration *declaration);
SyntaxStatement *parser_branch(SyntaxStatement *condition, SyntaxStatementKind kind, const Token *token,
                               SyntaxStatement *body, SyntaxStatement *otherwise);
SyntaxStatement *parser_while(Parser *parser, const Token *token, SyntaxStatement *condition,
                              SyntaxStatement *body);
SyntaxAssembly *parser_add_section(SyntaxAssembly *assembly, SyntaxOperand *operands);
