// The syntax tree as text: a node a line, indented under its parent.
#include "frontend/parser/syntax.h"

#include "support/limits.h"

enum { MAX_SPELT_TOKENS = 48, MAX_INDENT = 100 };

const char *syntax_spell(Arena *arena, TokenRange range) {
    if (range.end == range.first + 1 && range.first->name) return range.first->name->text;
    Text text = {.arena = arena};
    for (const Token *token = range.first; token < range.end; token++) {
        if (token - range.first == MAX_SPELT_TOKENS) {
            text_add(&text, "...");
            break;
        }
        if (token > range.first && token->flags & (TOKEN_AFTER_SPACE | TOKEN_STARTS_LINE))
            text_add(&text, " ");
        text_add(&text, token_text(token));
    }
    return text_string(&text);
}

// Messages look at the tokens beside a name, so it gets neighbours.
const Token *syntax_invent_name(Arena *arena, const Token *token, Name *name) {
    Token *tokens = arena_array(arena, Token, 4);
    tokens[2] = (Token){.kind = TOKEN_IDENTIFIER, .location = token->location, .name = name};
    return &tokens[2];
}

// Returns whether to go on to the node's children.
static bool print_line(Text *text, int depth, const char *kind, const Token *token) {
    bool descends = depth < LIMIT_NESTING;
    text_format(text, "%*s%s%s%s%s\n", 2 * (depth < MAX_INDENT ? depth : MAX_INDENT), "", kind,
                token ? " " : "", token ? token_text(token) : "", descends ? "" : " ...");
    return descends;
}

static void print_expressions(Text *text, int depth, const SyntaxExpression *first);
static void print_declarations(Text *text, int depth, const SyntaxDeclaration *first);
static void print_statements(Text *text, int depth, const SyntaxStatement *first);

static void print_path(Text *text, int depth, const SyntaxPath *path) {
    for (; path && print_line(text, depth, "part", path->name); path = path->qualifier) {
        print_expressions(text, depth + 1, path->arguments);
        print_declarations(text, depth + 1, path->conversion);
    }
}

static void print_attributes(Text *text, int depth, const SyntaxAttribute *first) {
    syntax_each (attribute, first)
        if (print_line(text, depth, "attribute", attribute->token))
            print_expressions(text, depth + 1, attribute->arguments);
}

static void print_designators(Text *text, int depth, const SyntaxDesignator *first) {
    syntax_each (designator, first) {
        if (!print_line(text, depth, "designator", designator->index ? NULL : designator->token)) continue;
        print_expressions(text, depth + 1, designator->index);
        print_expressions(text, depth + 1, designator->last);
    }
}

static void print_initializers(Text *text, int depth, const SyntaxInitializer *first) {
    syntax_each (initializer, first) {
        if (!print_line(text, depth, "initializer", NULL)) continue;
        print_designators(text, depth + 1, initializer->designators);
        print_expressions(text, depth + 1, initializer->expression);
        print_initializers(text, depth + 1, initializer->elements);
    }
}

static void print_operands(Text *text, int depth, const SyntaxExpression *expression) {
    switch (expression->kind) {
    case SYNTAX_NAME: print_path(text, depth, expression->path); break;
    case SYNTAX_LAMBDA:
        syntax_each (capture, expression->captures)
            if (print_line(text, depth, capture->by_reference ? "reference" : "copy", capture->name))
                print_initializers(text, depth + 1, capture->initializer);
        print_declarations(text, depth, expression->function);
        break;
    case SYNTAX_STRING:
        for (uint32_t i = 1; i < expression->count; i++)
            print_line(text, depth, "string", expression->token + i);
        break;
    case SYNTAX_CALL:
    case SYNTAX_SELECTION:
        print_expressions(text, depth, expression->callee);
        print_expressions(text, depth, expression->arguments);
        break;
    case SYNTAX_TYPE:
    case SYNTAX_CAST:
    case SYNTAX_ASSOCIATION:
        print_declarations(text, depth, expression->type);
        print_expressions(text, depth, expression->operand);
        break;
    case SYNTAX_CONSTRUCTION:
    case SYNTAX_LITERAL:
        print_declarations(text, depth, expression->type);
        print_initializers(text, depth, expression->initializer);
        break;
    case SYNTAX_OFFSETOF:
        print_declarations(text, depth, expression->type);
        print_designators(text, depth, expression->designators);
        break;
    case SYNTAX_STATEMENTS: print_statements(text, depth, expression->block); break;
    default:
        print_expressions(text, depth, expression->left);
        if (expression->kind == SYNTAX_CONDITIONAL) print_expressions(text, depth, expression->middle);
        print_expressions(text, depth, expression->right);
    }
}

static void print_expressions(Text *text, int depth, const SyntaxExpression *first) {
    static const struct {
        const char *name;
        bool shows_token;
    } kinds[] = {
        [SYNTAX_NAME] = {"name", true},
        [SYNTAX_NUMBER] = {"number", true},
        [SYNTAX_STRING] = {"string", true},
        [SYNTAX_TYPE] = {"type", false},
        [SYNTAX_PREFIX] = {"prefix", true},
        [SYNTAX_POSTFIX] = {"postfix", true},
        [SYNTAX_BINARY] = {"binary", true},
        [SYNTAX_CONDITIONAL] = {"conditional", false},
        [SYNTAX_INDEX] = {"index", false},
        [SYNTAX_MEMBER] = {"member", true},
        [SYNTAX_CALL] = {"call", false},
        [SYNTAX_CAST] = {"cast", false},
        [SYNTAX_LITERAL] = {"literal", false},
        [SYNTAX_SELECTION] = {"selection", false},
        [SYNTAX_ASSOCIATION] = {"association", false},
        [SYNTAX_OFFSETOF] = {"offsetof", false},
        [SYNTAX_STATEMENTS] = {"statements", false},
        [SYNTAX_THIS] = {"this", false},
        [SYNTAX_CONSTRUCTION] = {"construction", false},
        [SYNTAX_LAMBDA] = {"lambda", false},
        [SYNTAX_EXPANSION] = {"expansion", false},
        [SYNTAX_FOLD] = {"fold", true},
        [SYNTAX_PACK_SIZE] = {"size of pack", true},
    };
    syntax_each (expression, first) {
        const Token *token = kinds[expression->kind].shows_token ? expression->token : NULL;
        if (print_line(text, depth, kinds[expression->kind].name, token))
            print_operands(text, depth + 1, expression);
    }
}

static void print_keywords(Text *text, int depth, uint64_t keywords) {
    for (TokenKind kind = TOKEN_AUTO; kind <= TOKEN_VIRTUAL; kind++)
        if (keywords & KEYWORD_BIT(kind)) print_line(text, depth, token_kind_text(kind), NULL);
}

static void print_derivation(Text *text, int depth, const SyntaxDerivation *derivation) {
    static const char *const kinds[] = {"pointer", "reference", "array", "function"};
    if (!print_line(text, depth++, kinds[derivation->kind], NULL)) return;
    print_keywords(text, depth, derivation->qualifiers);
    if (derivation->kind == DERIVE_ARRAY) print_expressions(text, depth, derivation->array.length);
    if (derivation->kind != DERIVE_FUNCTION) return;
    print_declarations(text, depth, derivation->function.parameters);
    print_expressions(text, depth, derivation->function.names);
    if (derivation->function.is_variadic) print_line(text, depth, "...", NULL);
}

static void print_declarators(Text *text, int depth, const SyntaxDeclarator *first) {
    syntax_each (declarator, first) {
        if (!print_line(text, depth, "declarator", declarator->name)) continue;
        print_path(text, depth + 1, declarator->path);
        print_expressions(text, depth + 1, declarator->bindings);
        print_keywords(text, depth + 1, declarator->qualifiers);
        print_declarations(text, depth + 1, declarator->result);
        print_attributes(text, depth + 1, declarator->attributes);
        syntax_each (derivation, declarator->derivations) print_derivation(text, depth + 1, derivation);
        print_initializers(text, depth + 1, declarator->initializer);
    }
}

static void print_specifiers(Text *text, int depth, const SyntaxSpecifiers *specifiers) {
    print_attributes(text, depth, specifiers->attributes);
    print_keywords(text, depth, specifiers->keywords);
    for (int i = 0; i < specifiers->long_count; i++) print_line(text, depth, "long", NULL);
    if (specifiers->name && print_line(text, depth, "type", specifiers->name))
        print_path(text, depth + 1, specifiers->path);
    if (specifiers->type_of && print_line(text, depth, "typeof", NULL))
        print_expressions(text, depth + 1, specifiers->type_of);
    const SyntaxTag *tag = specifiers->tag;
    if (!tag || !print_line(text, depth, token_text(tag->keyword), tag->name)) return;
    print_attributes(text, depth + 1, tag->attributes);
    print_path(text, depth + 1, tag->path);
    print_declarations(text, depth + 1, tag->bases);
    print_declarations(text, depth + 1, tag->members);
    print_declarators(text, depth + 1, tag->enumerators);
}

static void print_declarations(Text *text, int depth, const SyntaxDeclaration *first) {
    static const char *const kinds[] = {
        "declaration",     "definition", "static_assert",  "error",   "namespace", "namespace alias", "using",
        "using namespace", "access",     "type parameter", "request", "host",      "left out"};
    _Static_assert(COUNT_OF(kinds) == DECLARE_LEFT_OUT + 1, "each kind has a name");
    syntax_each (declaration, first) {
        if (!print_line(text, depth, kinds[declaration->kind], NULL)) continue;
        syntax_each (head, declaration->templates)
            if (print_line(text, depth + 1, "template", NULL))
                print_declarations(text, depth + 2, head->parameters);
        print_attributes(text, depth + 1, declaration->attributes);
        if (declaration->specifiers) print_specifiers(text, depth + 1, declaration->specifiers);
        print_declarators(text, depth + 1, declaration->declarators);
        if (declaration->kind == DECLARE_FUNCTION) {
            print_declarations(text, depth + 1, declaration->function.old_parameters);
            print_declarators(text, depth + 1, declaration->function.initializers);
            print_statements(text, depth + 1, declaration->function.body);
        } else if (declaration->kind == DECLARE_ASSERTION) {
            print_expressions(text, depth + 1, declaration->assertion.condition);
            print_expressions(text, depth + 1, declaration->assertion.message);
        } else if (declaration->kind >= DECLARE_NAMESPACE) {
            if (declaration->space.name) print_line(text, depth + 1, "name", declaration->space.name);
            print_path(text, depth + 1, declaration->space.target);
            print_declarations(text, depth + 1, declaration->space.members);
        }
    }
}

static void print_assembly(Text *text, int depth, const SyntaxAssembly *assembly) {
    static const char *const kinds[] = {"output", "input", "clobber"};
    const SyntaxOperand *lists[] = {assembly->outputs, assembly->inputs, assembly->clobbers};
    print_expressions(text, depth, assembly->text);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        syntax_each (operand, lists[i]) {
            print_line(text, depth, kinds[i], operand->constraint->token);
            print_expressions(text, depth + 1, operand->value);
        }
}

static void print_statement(Text *text, int depth, const SyntaxStatement *statement) {
    static const char *const kinds[SYNTAX_ASSEMBLY + 1] = {[SYNTAX_EXPRESSION] = "expression",
                                                           [SYNTAX_BLOCK] = "block",
                                                           [SYNTAX_LABEL] = "label",
                                                           [SYNTAX_GOTO] = "goto"};
    const char *kind = kinds[statement->kind] ? kinds[statement->kind] : token_text(statement->token);
    bool is_named = statement->kind == SYNTAX_LABEL || statement->kind == SYNTAX_GOTO;
    if (!print_line(text, depth++, kind, is_named ? statement->token : NULL)) return;
    print_attributes(text, depth, statement->attributes);
    print_statements(text, depth, statement->start);
    print_expressions(text, depth, statement->expression);
    if (statement->kind == SYNTAX_LOOP) print_expressions(text, depth, statement->step);
    if (statement->kind == SYNTAX_CASE) print_expressions(text, depth, statement->last);
    if (statement->kind == SYNTAX_ASSEMBLY) print_assembly(text, depth, statement->assembly);
    print_statements(text, depth, statement->body);
    if (statement->kind == SYNTAX_IF) print_statements(text, depth, statement->otherwise);
}

static void print_statements(Text *text, int depth, const SyntaxStatement *first) {
    syntax_each (statement, first) {
        if (statement->kind == SYNTAX_DECLARATION)
            print_declarations(text, depth, statement->declaration);
        else
            print_statement(text, depth, statement);
    }
}

void syntax_print(Text *text, const SyntaxUnit *unit) { print_declarations(text, 0, unit->declarations); }
