// Feeds tokens to the grammar. This is the "lexer hack", which decides what one token of lookahead cannot:
// whether a name is a type, whether a bracket opens attributes, and whether a type starts a functional cast.
#include "frontend/parser/grammar.h"

#include <string.h>

static const uint8_t grammar_kinds[TOKEN_KIND_COUNT] = {
#define TOKEN(id, description) [TOKEN_##id] = GRAMMAR_##id,
#include "frontend/lexer/tokens.def"
};

AttributeKind syntax_attribute_kind(const Token *name, bool is_bracketed) {
    static const char *const names[][2] = {
#define ATTRIBUTE(id, name, gnu_name, least, most, places) {gnu_name, name},
#include "frontend/parser/attributes.def"
#undef ATTRIBUTE
    };
    const char *text = name->name->text;
    size_t length = name->name->length;
    if (!is_bracketed && length > 4 && strncmp(text, "__", 2) == 0 && strcmp(text + length - 2, "__") == 0) {
        text += 2;
        length -= 4;
    }
    AttributeKind kind = 0;
    for (; kind < ATTRIBUTE_UNKNOWN; kind++) {
        const char *candidate = names[kind][is_bracketed];
        if (strncmp(candidate, text, length) == 0 && !candidate[length]) break;
    }
    return kind;
}

static bool is_keyword(const Token *token) { return token->kind >= TOKEN_AUTO && token->kind < TOKEN_HASH; }

static bool is_among(const Token *token, uint64_t keywords) {
    return is_keyword(token) && KEYWORD_BIT(token->kind) & keywords;
}

#define BIT(id) KEYWORD_BIT(TOKEN_##id)
static const uint64_t type_words = BIT(VOID) | BIT(CHAR) | BIT(SHORT) | BIT(INT) | BIT(LONG) | BIT(FLOAT) |
                                   BIT(DOUBLE) | BIT(SIGNED) | BIT(UNSIGNED) | BIT(BOOL) | BIT(FLOAT16) |
                                   BIT(BFLOAT16);
static const uint64_t tag_words = BIT(STRUCT) | BIT(UNION) | BIT(ENUM);
static const uint64_t modifiers =
    BIT(CONST) | BIT(VOLATILE) | BIT(STATIC) | BIT(EXTERN) | BIT(TYPEDEF) | BIT(REGISTER) | BIT(INLINE);
#undef BIT

bool parser_starts_specifiers(const Token *token) {
    if (token->kind == TOKEN_IDENTIFIER) return parser_name_class(token->name) == NAME_TYPE;
    return is_among(token, type_words | tag_words | modifiers);
}

// The token after the parenthesis that closes `open`, or the end of the file.
static const Token *after_parentheses(const Token *open) {
    for (int depth = 0; open->kind != TOKEN_END; open++) {
        depth += (open->kind == TOKEN_LEFT_PAREN) - (open->kind == TOKEN_RIGHT_PAREN);
        if (depth == 0) return open + 1;
    }
    return open;
}

// Whether a statement or a declaration may start after the token that was fed before this one.
static bool at_item_start(const Parser *parser) {
    const Token *previous = parser->previous;
    if (!previous || previous == parser->attributes_end) return true;
    return previous->kind == TOKEN_SEMICOLON || previous->kind == TOKEN_LEFT_BRACE ||
           previous->kind == TOKEN_RIGHT_BRACE || previous->kind == TOKEN_PRELUDE_END;
}

// The `]` after something shaped like `[a, b(...)`, or NULL.
static const Token *attribute_list_end(const Token *token) {
    do {
        if ((++token)->kind != TOKEN_IDENTIFIER) return NULL;
        if ((++token)->kind == TOKEN_LEFT_PAREN) token = after_parentheses(token);
    } while (token->kind == TOKEN_COMMA);
    return token->kind == TOKEN_RIGHT_BRACKET ? token : NULL;
}

// An index follows an operand, and a designator is followed by `=` or another designator. After a
// parenthesis, only the name and what comes next tell `if (x) [unroll] for` from `(a)[i]`.
static bool opens_attributes(Parser *parser, const Token *open) {
    TokenKind before = parser->previous ? parser->previous->kind : TOKEN_SEMICOLON;
    bool leads = at_item_start(parser) || before == TOKEN_LEFT_PAREN || before == TOKEN_COMMA ||
                 before == TOKEN_COLON || before == TOKEN_ELSE || before == TOKEN_DO ||
                 before == TOKEN_PRAGMA_END;
    if (!leads && before != TOKEN_RIGHT_PAREN) return false;
    const Token *close = attribute_list_end(open);
    if (!close) return false;
    const Token *after = close + 1;
    bool word_follows = after->kind == TOKEN_IDENTIFIER || is_keyword(after);
    AttributeKind kind = syntax_attribute_kind(open + 1, true);
    bool opens = kind == ATTRIBUTE_UNCHECKED ? after->kind != TOKEN_ASSIGN && after->kind != TOKEN_DOT &&
                                                   after->kind != TOKEN_STRING &&
                                                   (leads || word_follows || after->kind == TOKEN_LEFT_BRACE)
                                             : (leads || kind != ATTRIBUTE_UNKNOWN) && word_follows;
    opens |= leads && kind != ATTRIBUTE_UNKNOWN && after->kind == TOKEN_LEFT_BRACKET && after[1].name &&
             syntax_attribute_kind(after + 1, true) != ATTRIBUTE_UNKNOWN;
    opens |= leads && after->kind == TOKEN_LEFT_BRACE;
    if (opens) parser->attributes_end = close;
    return opens;
}

// `float(x)` and `float2{x, y}`, but not `float (x);` or `float (*p)[4]`.
static bool starts_functional_cast(const Parser *parser, const Token *type) {
    const Token *previous = parser->previous;
    if (type[1].kind != TOKEN_LEFT_PAREN && type[1].kind != TOKEN_LEFT_BRACE) return false;
    if (!previous || previous->kind == TOKEN_IDENTIFIER ||
        is_among(previous, type_words | tag_words | modifiers))
        return false;
    if (type[1].kind == TOKEN_LEFT_BRACE) return previous->kind != TOKEN_RIGHT_PAREN;
    bool is_indirect = type[2].kind == TOKEN_STAR || type[2].kind == TOKEN_AMPERSAND;
    if (!is_indirect && !at_item_start(parser))
        return !parser_starts_specifiers(type + 2) || type[3].kind == TOKEN_LEFT_PAREN;
    TokenKind after = after_parentheses(type + 1)->kind;
    if (after == TOKEN_LEFT_BRACKET || after == TOKEN_LEFT_PAREN) return false;
    return !at_item_start(parser) || (after != TOKEN_SEMICOLON && after != TOKEN_ASSIGN);
}

// Extents are not declared, so `a[(N * M)]` looks like a parameter list from close by.
static bool in_brackets(const Parser *parser, const Token *token) {
    while (token > parser->first && token->kind != TOKEN_LEFT_BRACKET && token->kind != TOKEN_RIGHT_BRACKET &&
           token->kind != TOKEN_SEMICOLON && token->kind != TOKEN_RIGHT_BRACE)
        token--;
    return token->kind == TOKEN_LEFT_BRACKET;
}

// An undeclared name that stands where only a type makes sense. The checker says that it is unknown.
static bool is_misspelt_type(const Parser *parser, const Token *name) {
    const Token *next = name + 1;
    while (next->kind == TOKEN_STAR || next->kind == TOKEN_CONST || next->kind == TOKEN_RESTRICT) next++;
    if (next->kind != TOKEN_IDENTIFIER) return false;
    const Token *previous = parser->previous;
    if (at_item_start(parser))
        return next == name + 1 || !parser->previous || previous->kind != TOKEN_LEFT_BRACE ||
               next[1].kind == TOKEN_ASSIGN || next[1].kind == TOKEN_SEMICOLON;
    if (is_among(previous, modifiers)) return true;
    bool in_list = previous->kind == TOKEN_LEFT_PAREN || previous->kind == TOKEN_COMMA;
    if (next == name + 1) return in_list || previous->kind == TOKEN_RIGHT_PAREN;
    return in_list && !parser->in_body && parser_name_class(next->name) == NAME_UNDECLARED &&
           !in_brackets(parser, name);
}

static bool in_generic_list(const Parser *parser, const Token *name) {
    if (!parser->attributes_end || name > parser->attributes_end) return false;
    while (name[-1].kind == TOKEN_COMMA && name[-2].kind == TOKEN_IDENTIFIER) name -= 2;
    return name[-1].kind == TOKEN_LEFT_PAREN && name[-2].kind == TOKEN_IDENTIFIER &&
           syntax_attribute_kind(name - 2, true) == ATTRIBUTE_GENERIC;
}

static int classify_name(const Parser *parser, const Token *name) {
    switch (parser_name_class(name->name)) {
    case NAME_VALUE: return GRAMMAR_IDENTIFIER;
    case NAME_UNDECLARED: return is_misspelt_type(parser, name) ? GRAMMAR_TYPE_NAME : GRAMMAR_IDENTIFIER;
    default: break;
    }
    TokenKind before = parser->previous ? parser->previous->kind : TOKEN_SEMICOLON;
    if (before == TOKEN_DOT || before == TOKEN_ARROW || in_generic_list(parser, name))
        return GRAMMAR_IDENTIFIER;
    return parser->cuda && starts_functional_cast(parser, name) ? GRAMMAR_CAST_TYPE : GRAMMAR_TYPE_NAME;
}

// Most GNU attributes mean nothing here. Dropping them lets them stand in all the odd places that GCC allows.
static const Token *skip_ignored_attribute(const Token *token) {
    if (token[1].kind != TOKEN_LEFT_PAREN) return token;
    const Token *end = after_parentheses(token + 1);
    for (const Token *word = token + 2; word < end; word++) {
        if (word->kind != TOKEN_IDENTIFIER) continue;
        AttributeKind kind = syntax_attribute_kind(word, false);
        if (kind != ATTRIBUTE_UNKNOWN &&
            (kind != ATTRIBUTE_UNUSED || end->kind != TOKEN_SEMICOLON || token[-1].kind != TOKEN_COLON))
            return token;
    }
    return end;
}

// As in nvcc, `#pragma unroll` does nothing unless a loop follows.
static const Token *skip_ignored_pragma(const Token *token) {
    const Token *end = token;
    while (end->kind != TOKEN_PRAGMA_END && end->kind != TOKEN_END) end++;
    if (end->kind == TOKEN_END) return end;
    end++;
    return end->kind == TOKEN_FOR || end->kind == TOKEN_WHILE || end->kind == TOKEN_DO ? token : end;
}

static bool starts_untyped_function(const Parser *parser, const Token *name) {
    if (parser->in_body || name->kind != TOKEN_IDENTIFIER || name[1].kind != TOKEN_LEFT_PAREN) return false;
    TokenKind before = parser->previous ? parser->previous->kind : TOKEN_SEMICOLON;
    bool is_item = before == TOKEN_RIGHT_BRACE ? parser->previous == parser->body_end
                                               : before != TOKEN_LEFT_BRACE && at_item_start(parser);
    return is_item && parser_name_class(name->name) != NAME_TYPE;
}

int parser_next_token(Parser *parser) {
    if (parser->starts_old_parameters) {
        parser->starts_old_parameters = false;
        return GRAMMAR_OLD_STYLE;
    }
    const Token *token = parser->cursor;
    while (token->kind == TOKEN_ATTRIBUTE || token->kind == TOKEN_PRAGMA_UNROLL) {
        const Token *kept =
            token->kind == TOKEN_ATTRIBUTE ? skip_ignored_attribute(token) : skip_ignored_pragma(token);
        if (kept == token) break;
        token = kept;
    }
    bool is_fed_again = parser->current == token && token->kind == TOKEN_IDENTIFIER;
    parser->cursor = token;
    if (!is_fed_again) parser->previous = parser->current;
    parser->current = token;
    if (!is_fed_again && starts_untyped_function(parser, token)) return GRAMMAR_NO_TYPE;
    parser->cursor = token + (token->kind != TOKEN_END);
    if (token->kind == TOKEN_IDENTIFIER) return classify_name(parser, token);
    if (token->kind == TOKEN_LEFT_BRACKET && opens_attributes(parser, token)) return GRAMMAR_ATTRIBUTES;
    if (token->kind == TOKEN_ATOMIC && token[1].kind == TOKEN_LEFT_PAREN) return GRAMMAR_ATOMIC_TYPE;
    if (parser->cuda && is_among(token, type_words) && starts_functional_cast(parser, token))
        return GRAMMAR_CAST_TYPE;
    return grammar_kinds[token->kind];
}

int parser_reclassify(const Parser *parser, int lookahead) {
    bool is_name = lookahead == GRAMMAR_IDENTIFIER || lookahead == GRAMMAR_TYPE_NAME;
    return is_name ? classify_name(parser, parser->current) : lookahead;
}
