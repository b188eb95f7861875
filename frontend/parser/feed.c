// Feeds tokens to the grammar. This is the "lexer hack", which decides what one token of lookahead cannot:
// whether a name is a type, and whether a bracket opens attributes. ambiguity.c does the same for C++.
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
    return is_keyword(token) && token->kind <= TOKEN_VIRTUAL && KEYWORD_BIT(token->kind) & keywords;
}

#define BIT(id) KEYWORD_BIT(TOKEN_##id)
static const uint64_t type_words = BIT(VOID) | BIT(CHAR) | BIT(SHORT) | BIT(INT) | BIT(LONG) | BIT(FLOAT) |
                                   BIT(DOUBLE) | BIT(SIGNED) | BIT(UNSIGNED) | BIT(BOOL) | BIT(FLOAT16) |
                                   BIT(BFLOAT16);
static const uint64_t tag_words = BIT(STRUCT) | BIT(UNION) | BIT(ENUM);
static const uint64_t modifiers = BIT(CONST) | BIT(VOLATILE) | BIT(STATIC) | BIT(EXTERN) | BIT(TYPEDEF) |
                                  BIT(REGISTER) | BIT(INLINE) | BIT(CONSTEXPR) | BIT(EXPLICIT) | BIT(FRIEND) |
                                  BIT(MUTABLE);
#undef BIT

bool token_is_type_word(const Token *token) { return is_among(token, type_words); }
bool token_is_modifier(const Token *token) { return is_among(token, modifiers); }

bool parser_starts_specifiers(Parser *parser, const Token *token) {
    if (token->kind == TOKEN_IDENTIFIER) return parser_lookup(parser, token->name).class == NAME_TYPE;
    return token->kind == TOKEN_CLASS || is_among(token, type_words | tag_words | modifiers);
}

// The token after the parenthesis that closes `open`, or the end of the file.
static const Token *after_parentheses(const Token *open) {
    for (int depth = 0; open->kind != TOKEN_END; open++) {
        depth += (open->kind == TOKEN_LEFT_PAREN) - (open->kind == TOKEN_RIGHT_PAREN);
        if (depth == 0) return open + 1;
    }
    return open;
}

// Whether a statement or a declaration may start after the last token that was fed.
static bool at_item_start(const Parser *parser) {
    const Token *previous = parser->feed.current;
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
    TokenKind before = parser->feed.current ? parser->feed.current->kind : TOKEN_SEMICOLON;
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

// Extents are not declared, so `a[(N * M)]` looks like a parameter list from close by.
static bool in_brackets(const Parser *parser, const Token *token) {
    while (token > parser->first && token->kind != TOKEN_LEFT_BRACKET && token->kind != TOKEN_RIGHT_BRACKET &&
           token->kind != TOKEN_SEMICOLON && token->kind != TOKEN_RIGHT_BRACE)
        token--;
    return token->kind == TOKEN_LEFT_BRACKET;
}

// `(real)2` or `(real *)p`, but not `if (x) y`.
static bool is_in_cast(const Token *previous, const Token *next) {
    if (previous->kind != TOKEN_LEFT_PAREN || next->kind != TOKEN_RIGHT_PAREN || previous[-1].name)
        return false;
    return next[-1].kind == TOKEN_STAR || next[1].kind == TOKEN_NUMBER ||
           (next[1].kind == TOKEN_IDENTIFIER && previous[-1].kind != TOKEN_LEFT_PAREN);
}

// The checker says that it is unknown.
bool parser_is_misspelt_type(Parser *parser, const Token *name, const Token *end) {
    const Token *next = end, *previous = parser->feed.current;
    while (next->kind == TOKEN_STAR || next->kind == TOKEN_CONST || next->kind == TOKEN_RESTRICT ||
           (parser->cuda && next->kind == TOKEN_AMPERSAND))
        next++;
    if (previous && previous > parser->first && is_in_cast(previous, next)) return true;
    bool in_list = previous && (previous->kind == TOKEN_LEFT_PAREN || previous->kind == TOKEN_COMMA);
    if (name->flags & TOKEN_OF_HOST && in_list &&
        (next->kind == TOKEN_RIGHT_PAREN || next->kind == TOKEN_COMMA))
        return true; // a prototype's unnamed parameter
    if (next->kind != TOKEN_IDENTIFIER && next->kind != TOKEN_OPERATOR &&
        (next != end || next->kind != TOKEN_ATTRIBUTE || !parser->cuda || parser->feed.follows_type ||
         !at_item_start(parser)))
        return false;
    if (at_item_start(parser))
        return next == end || !previous || previous->kind != TOKEN_LEFT_BRACE ||
               next[1].kind == TOKEN_ASSIGN || next[1].kind == TOKEN_SEMICOLON;
    if (is_among(previous, modifiers)) return true;
    if (next == end) return in_list || previous->kind == TOKEN_RIGHT_PAREN || parser->cuda;
    return (in_list || (parser->cuda && previous->kind == TOKEN_RIGHT_PAREN)) && !parser->in_body &&
           !parser_lookup(parser, next->name).class && !in_brackets(parser, name);
}

static bool in_generic_list(const Parser *parser, const Token *name) {
    if (!parser->attributes_end || name > parser->attributes_end) return false;
    while (name[-1].kind == TOKEN_COMMA && name[-2].kind == TOKEN_IDENTIFIER) name -= 2;
    return name[-1].kind == TOKEN_LEFT_PAREN && name[-2].kind == TOKEN_IDENTIFIER &&
           syntax_attribute_kind(name - 2, true) == ATTRIBUTE_GENERIC;
}

static int classify_name(Parser *parser, const Token *name) {
    switch (parser_lookup(parser, name->name).class) {
    case NAME_UNDECLARED:
        return parser_is_misspelt_type(parser, name, name + 1) ? GRAMMAR_TYPE_NAME : GRAMMAR_IDENTIFIER;
    case NAME_TYPE: break;
    default: return GRAMMAR_IDENTIFIER;
    }
    TokenKind before = parser->feed.current ? parser->feed.current->kind : TOKEN_SEMICOLON;
    return before == TOKEN_DOT || before == TOKEN_ARROW ? GRAMMAR_IDENTIFIER : GRAMMAR_TYPE_NAME;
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

static bool starts_untyped_function(Parser *parser, const Token *name) {
    if (parser->in_body || name[1].kind != TOKEN_LEFT_PAREN || parser->feed.marked == name) return false;
    TokenKind before = parser->feed.current ? parser->feed.current->kind : TOKEN_SEMICOLON;
    bool is_item = before == TOKEN_RIGHT_BRACE ? parser->feed.current == parser->body_end
                                               : before != TOKEN_LEFT_BRACE && at_item_start(parser);
    return is_item && parser_lookup(parser, name->name).class != NAME_TYPE;
}

static void ignored_skip(Parser *parser) {
    for (const Token *token = NULL; token != parser->feed.cursor;) {
        token = parser->feed.cursor;
        if (token->kind == TOKEN_ATTRIBUTE)
            parser->feed.cursor = skip_ignored_attribute(token);
        else if (token->kind == TOKEN_PRAGMA_UNROLL)
            parser->feed.cursor = skip_ignored_pragma(token);
        else if (parser->cuda)
            parser->feed.cursor = cxx_skip_ignored(parser, token);
    }
}

int parser_feed(Parser *parser, int kind) {
    Feed *feed = &parser->feed;
    feed->previous = feed->current;
    feed->current = feed->cursor;
    feed->cursor += feed->cursor->kind != TOKEN_END;
    feed->follows_type = false;
    return kind;
}

int parser_next_token(Parser *parser) {
    int kind = parser->next_kind;
    parser->next_kind = 0;
    if (kind) return kind;
    parser->before = parser->feed;
    if ((kind = frame_next_token(parser))) return kind;
    if (parser->parsing && parser->feed.cursor >= parser->parsing->end) return GRAMMAR_END;
    ignored_skip(parser);
    const Token *token = parser->feed.cursor;
    if (token->kind == TOKEN_IDENTIFIER && in_generic_list(parser, token))
        return parser_feed(parser, GRAMMAR_IDENTIFIER);
    if (parser->cuda && (kind = cxx_next_token(parser))) return kind;
    if (token->kind == TOKEN_IDENTIFIER && starts_untyped_function(parser, token)) {
        parser->feed.marked = token;
        return GRAMMAR_NO_TYPE;
    }
    kind = token->kind == TOKEN_IDENTIFIER ? classify_name(parser, token)
           : token->kind == TOKEN_LEFT_BRACKET && opens_attributes(parser, token) ? GRAMMAR_ATTRIBUTES
           : token->kind == TOKEN_ATOMIC && token[1].kind == TOKEN_LEFT_PAREN     ? GRAMMAR_ATOMIC_TYPE
                                                                              : grammar_kinds[token->kind];
    return parser_feed(parser, kind);
}

int parser_reclassify(Parser *parser, int lookahead) {
    switch (lookahead) {
    case GRAMMAR_IDENTIFIER:
    case GRAMMAR_TYPE_NAME:
    case GRAMMAR_CAST_TYPE:
    case GRAMMAR_VALUE_PATH:
    case GRAMMAR_TYPE_PATH:
    case GRAMMAR_CAST_PATH:
    case GRAMMAR_SPECIAL: parser->feed = parser->before; return parser_next_token(parser);
    default: return lookahead;
    }
}
