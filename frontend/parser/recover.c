// Syntax errors. Each gets one message; then the statement or declaration around it is skipped whole, by
// counting brackets from its start, so that nothing inside it can give another. In C++ the message goes into
// the tree, and the checker shows it if that code is needed.
#include "frontend/parser/parser.h"

#include <string.h>

static int bracket_step(const Token *token) {
    switch (token->kind) {
    case TOKEN_LEFT_PAREN:
    case TOKEN_LEFT_BRACKET:
    case TOKEN_LEFT_BRACE: return 1;
    case TOKEN_RIGHT_PAREN:
    case TOKEN_RIGHT_BRACKET:
    case TOKEN_RIGHT_BRACE: return -1;
    default: return 0;
    }
}

// The innermost bracket that is open at `token`, or NULL.
static const Token *opener_find(const Parser *parser, const Token *token) {
    for (int depth = 0; token > parser->first;)
        if ((depth += bracket_step(--token)) > 0) return token;
    return NULL;
}

static bool ends_line_before(const Parser *parser, const Token *token) {
    Sources *sources = parser->diagnostics->sources;
    return source_position(sources, parser->feed.previous->location).line !=
           source_position(sources, token->location).line;
}

// Whether the token lies between the `(` and the `*` of something like `(*f)(int)`, or is that `*`.
static bool in_function_pointer(const Token *opener, const Token *token) {
    if (!opener || opener->kind != TOKEN_LEFT_PAREN) return false;
    bool has_pointer = false;
    const Token *at = opener;
    for (int depth = 1; depth && (++at)->kind != TOKEN_END; depth += bracket_step(at)) {
        if (depth == 1 && (at->kind == TOKEN_COMMA || at->kind == TOKEN_SEMICOLON)) return false;
        has_pointer |= depth == 1 && at >= token && (at->kind == TOKEN_STAR || at->kind == TOKEN_CARET);
    }
    return has_pointer && at->kind == TOKEN_RIGHT_PAREN && at[1].kind == TOKEN_LEFT_PAREN;
}

static const char *assembly_refusal(const Parser *parser, const Token *token) {
    TokenKind before = parser->feed.previous->kind;
    if (token->kind == TOKEN_GOTO && (before == TOKEN_ASM || before == TOKEN_VOLATILE))
        return "asm goto is not supported";
    if (token->kind != TOKEN_ASM) return NULL;
    if (!parser->in_body &&
        (before == TOKEN_PRELUDE_END || before == TOKEN_SEMICOLON || before == TOKEN_RIGHT_BRACE))
        return "asm outside a function is not supported";
    bool follows_declarator =
        before == TOKEN_IDENTIFIER || before == TOKEN_RIGHT_PAREN || before == TOKEN_RIGHT_BRACKET;
    return follows_declarator && !ends_line_before(parser, token)
               ? "asm names for variables and functions are not supported"
               : NULL;
}

static const char *cxx_refusal(const Token *token, const Token *previous) {
    switch (token->kind) {
    case TOKEN_NEW:
        if (token[1].kind == TOKEN_LEFT_PAREN)
            return "placement 'new' is not supported; assign to the object";
        __attribute__((fallthrough));
    case TOKEN_DELETE: return "'new' and 'delete' are not supported: kernels have no heap";
    case TOKEN_TRY:
    case TOKEN_THROW: return "exceptions are not supported";
    case TOKEN_VIRTUAL: return "virtual functions and bases are not supported";
    case TOKEN_TYPEID:
    case TOKEN_DYNAMIC_CAST: return "typeid and dynamic_cast are not supported";
    case TOKEN_NOEXCEPT: return "the noexcept operator is not supported";
    case TOKEN_ELLIPSIS: return "expanding a pack here is not supported";
    case TOKEN_USING:
        return previous->kind == TOKEN_LEFT_BRACKET ? "'using' in an attribute is not supported" : NULL;
    case TOKEN_LESS:
        return previous->kind == TOKEN_SHIFT_LEFT ? "launches from a kernel are not supported" : NULL;
    case TOKEN_AMPERSAND:
    case TOKEN_AND:
        return previous->kind == TOKEN_RIGHT_PAREN || previous->kind == TOKEN_CONST
                   ? "'&' after a member function is not supported"
                   : NULL;
    default: break;
    }
    if (token_is_word(token, "requires") || token_is_word(previous, "requires") ||
        token_is_word(previous, "concept"))
        return "concepts are not supported; use std::enable_if";
    if (token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_SCOPE) token++;
    TokenKind before = token->kind == TOKEN_STAR ? previous->kind : token->kind;
    bool points = token->kind == TOKEN_STAR || (token->kind != TOKEN_END && token[1].kind == TOKEN_STAR);
    if (points && (before == TOKEN_SCOPE || before == TOKEN_DOT || before == TOKEN_ARROW))
        return "pointers to members are not supported";
    return NULL;
}

// What the source seems to ask for, where that is something that the language leaves out.
static const char *refusal(const Parser *parser, const Token *token) {
    const Token *previous = parser->feed.previous, *opener = opener_find(parser, token);
    if (parser->cuda && previous && cxx_refusal(token, previous)) return cxx_refusal(token, previous);
    if (token->kind == TOKEN_AND && token[1].kind == TOKEN_IDENTIFIER)
        return "addresses of labels are not supported";
    if (!previous) return NULL;
    if (opener && (token_is_word(opener - 1, "va_arg") || token_is_word(opener - 1, "__builtin_va_arg")))
        return "variadic functions are not supported";
    if (parser->in_body && token->kind == TOKEN_LEFT_BRACE && token == parser->after_parameters)
        return "a function cannot be defined inside another";
    if (previous->kind == TOKEN_GOTO && token->kind == TOKEN_STAR) return "computed goto is not supported";
    static const char *const complex_words[] = {"complex", "__real__", "__imag__"};
    for (size_t i = 0; i < COUNT_OF(complex_words); i++)
        if (token_is_word(token, complex_words[i]) || token_is_word(previous, complex_words[i]))
            return "_Complex is not supported; use float2 or double2";
    if (!parser->cuda && in_function_pointer(opener, token)) return "function pointers are not supported";
    if (token->kind == TOKEN_ELLIPSIS && previous->kind == TOKEN_LEFT_PAREN)
        return "variadic functions are not supported";
    if (token_is_word(previous, "__int128")) return "128-bit integers are not supported";
    if (token->kind == TOKEN_LEFT_BRACKET && token[1].kind == TOKEN_LEFT_BRACKET)
        return "attributes in double brackets are not supported";
    if (token->kind == TOKEN_COLON && (previous->kind == TOKEN_ENUM || (previous->kind == TOKEN_IDENTIFIER &&
                                                                        previous[-1].kind == TOKEN_ENUM)))
        return "enums with a base type are not supported";
    if (token->kind == TOKEN_LEFT_BRACKET && token[1].kind == TOKEN_IDENTIFIER &&
        syntax_attribute_kind(token + 1, true) != ATTRIBUTE_UNKNOWN)
        return "attributes go in one list before the whole declaration or statement";
    return assembly_refusal(parser, token);
}

static const char *expectation(const Expected *expected, bool *closes) {
    *closes = false;
    if (expected->expression && expected->declaration && expected->brace) return "a statement";
    if (expected->expression && expected->semicolon) return "an expression or ';'";
    if (expected->expression) return "an expression";
    if (expected->declaration && !expected->comma) return expected->semicolon ? "a declaration" : "a type";
    if (expected->name) return "a name";
    if (expected->semicolon) return "';'";
    *closes = expected->paren || expected->bracket || expected->brace;
    if (expected->paren) return "')'";
    if (expected->bracket) return "']'";
    return expected->brace ? "'}'" : NULL;
}

// A token that is not spelt at its location, as one from a macro or from kcc itself, has no better end than
// that.
static Location token_end(Sources *sources, const Token *token) {
    SourceLine line = source_line(sources, token->location);
    const char *text = token_text(token);
    bool is_spelt = !source_expansion(sources, token->location) &&
                    strncmp(line.text + line.offset, text, strlen(text)) == 0;
    return token->location + (is_spelt ? (Location)strlen(text) : 0);
}

void parser_report(Parser *parser, const Token *token, const Expected *expected) {
    bool closes;
    const char *wanted = expectation(expected, &closes), *refused = refusal(parser, token);
    if (!wanted && expected->only) wanted = arena_format(parser->arena, "'%s'", expected->only);
    if (token->kind == TOKEN_END && expected->brace) {
        wanted = "'}'";
        closes = true;
    }
    const char *found = token->kind == TOKEN_END ? "the end of the file"
                                                 : arena_format(parser->arena, "'%s'", token_text(token));
    parser->error = token;
    parser->lacks_semicolon = !refused && expected->semicolon && !expected->expression && !expected->name &&
                              parser->feed.previous &&
                              (token->kind == TOKEN_RIGHT_BRACE || ends_line_before(parser, token));
    bool is_missing = !refused && wanted;
    parser->location = parser->lacks_semicolon
                           ? token_end(parser->diagnostics->sources, parser->feed.previous)
                           : token->location;
    parser->message = refused      ? refused
                      : is_missing ? arena_format(parser->arena, "expected %s before %s",
                                                  parser->lacks_semicolon ? "';'" : wanted, found)
                                   : arena_format(parser->arena, "did not expect %s here", found);
    if (parser->cuda) return;
    diagnostic_error(parser->diagnostics, parser->location, "%s", parser->message);
    const Token *opener =
        is_missing && closes && !parser->lacks_semicolon ? opener_find(parser, token) : NULL;
    if (opener)
        diagnostic_note(parser->diagnostics, opener->location, "to match this '%s'", token_text(opener));
}

// After the braces of a struct or an initializer the declaration goes on, and after those of a body it ends.
static bool braces_end_item(const Token *open, const Token *start) {
    if (open == start) return true;
    TokenKind before = open[-1].kind;
    return before != TOKEN_ASSIGN && before != TOKEN_LEFT_PAREN && start->kind != TOKEN_TYPEDEF &&
           start->kind != TOKEN_DO &&
           (before == TOKEN_RIGHT_PAREN || before == TOKEN_ELSE ||
            (start->kind != TOKEN_STRUCT && start->kind != TOKEN_UNION && start->kind != TOKEN_ENUM));
}

// The first token after the item that began at `start`. Only braces are trusted to balance.
static const Token *item_end(const Parser *parser, const Token *start) {
    const Token *token = start, *open = start;
    int braces = 0, header_semicolons = 0;
    for (; token->kind != TOKEN_END && token->kind != TOKEN_PRELUDE_END; token++) {
        bool ends = false;
        if (braces == 0 && token == parser->error && parser->lacks_semicolon && header_semicolons == 0) break;
        if (token->kind == TOKEN_LEFT_BRACE && braces++ == 0) {
            open = token;
            header_semicolons = 0;
        } else if (token->kind == TOKEN_RIGHT_BRACE) {
            if (braces == 0) return token + !parser->in_body;
            ends = --braces == 0 && braces_end_item(open, start);
        } else if (braces == 0 && token->kind == TOKEN_FOR) {
            header_semicolons = 2;
        } else if (braces == 0 && token->kind == TOKEN_SEMICOLON) {
            ends = header_semicolons == 0;
            header_semicolons -= !ends;
        }
        if (ends && token >= parser->error && token[1].kind != TOKEN_ELSE &&
            !(parser->cuda && token_is_word(token + 1, "catch")))
            return token + 1;
    }
    return token;
}

// The outermost declarations of C++ were told apart as its device code was chosen.
static const Token *outermost_end(const Token *start) {
    do start++;
    while (start->kind != TOKEN_END && start->kind != TOKEN_PRELUDE_END &&
           !(start->flags & TOKEN_STARTS_ITEM));
    return start;
}

SyntaxDeclaration *parser_broken(Parser *parser, const Token *start, const Token *end) {
    return parser_node(parser, SyntaxDeclaration, DECLARE_BROKEN, start,
                       .broken = {end, parser->cuda ? parser->message : NULL, parser->location});
}

SyntaxDeclaration *parser_recover(Parser *parser, const Token *start, const Mark *block) {
    if (start->kind == TOKEN_END) return NULL;
    if (parser->cuda) {
        while (!block && parser->region->kind != REGION_NAMESPACE) parser->region = parser->region->parent;
        parser_close_scope(parser, block ? (Mark){block->region, parser->scope.count, true}
                                         : (Mark){.region = parser->region});
        while (parser->deferred.count && vec_last(&parser->deferred).start > start && !block)
            parser->deferred.count--;
    }
    const Token *end = parser->cuda && !block ? outermost_end(start) : item_end(parser, start);
    if (parser->diagnostics->is_closed || end == start) return NULL;
    if (end->kind == TOKEN_END && parser->in_body) return NULL;
    parser->feed = (Feed){end, .current = end - 1};
    parser->next_kind = 0;
    return parser_broken(parser, start, end);
}

SyntaxDeclaration *parser_skip_prototype(Parser *parser, const Token *host, Mark outside) {
    const Token *last = host + 2;
    while (last->flags & TOKEN_OF_HOST) last++;
    parser_close_scope(parser, outside);
    parser->feed = (Feed){last + 1, .current = last};
    parser->next_kind = 0;
    parser->in_member = false;
    return parser_node(parser, SyntaxDeclaration, DECLARE_HOST, .token = host);
}
