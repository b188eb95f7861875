// The tokens that C++ reads in more ways than one. Each is told apart by looking ahead, so that the grammar
// needs no backtracking: a cast from a declarator, parameters from arguments, a lambda from an index, and a
// constructor from a type.
#include "frontend/parser/grammar.h"

#include <fnmatch.h>

// Brackets were matched as the device code was chosen. One that a request leaves open has no partner.
void partners_find(Parser *parser, uint32_t count) {
    Vec(uint32_t) open = {0};
    parser->partners = arena_array(parser->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        TokenKind kind = parser->first[i].kind;
        if (kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET || kind == TOKEN_LEFT_BRACE)
            vec_push(parser->arena, &open, i);
        else if (open.count &&
                 (kind == TOKEN_RIGHT_PAREN || kind == TOKEN_RIGHT_BRACKET || kind == TOKEN_RIGHT_BRACE))
            parser->partners[vec_pop(&open)] = i;
    }
}

const Token *parser_after(const Parser *parser, const Token *token) {
    uint32_t partner = parser->partners[token - parser->first];
    return partner ? parser->first + partner + 1 : token + (token->kind != TOKEN_END);
}

static bool is_indirection(const Token *token) {
    return token->kind == TOKEN_STAR || token->kind == TOKEN_AMPERSAND || token->kind == TOKEN_AND;
}

static bool opens_double_brackets(const Token *token) {
    return token->kind == TOKEN_LEFT_BRACKET && token[1].kind == TOKEN_LEFT_BRACKET;
}

// Most attributes in double brackets mean nothing here, and neither do `noexcept` and a language linkage.
const Token *cxx_skip_ignored(Parser *parser, const Token *token) {
    const Token *previous = parser->feed.current;
    TokenKind before = previous ? previous->kind : TOKEN_END;
    if (token->kind == TOKEN_STRING) return token + (before == TOKEN_EXTERN);
    if (token->kind == TOKEN_IDENTIFIER)
        return token + (token_is_word(token, "final") &&
                        (token[1].kind == TOKEN_LEFT_BRACE || token + 1 == parser->base_colon) &&
                        parser->feed.follows_type);
    if ((token->kind == TOKEN_NOEXCEPT || token->kind == TOKEN_THROW) &&
        (token == parser->after_parameters || before == TOKEN_MUTABLE || before == TOKEN_CONSTEXPR))
        return parser->after_parameters =
                   token[1].kind == TOKEN_LEFT_PAREN ? parser_after(parser, token + 1) : token + 1;
    if (!opens_double_brackets(token) || token == parser->type_start) return token;
    const Token *end = parser_after(parser, token);
    for (const Token *word = token + 2; word < end; word = parser_after(parser, word))
        if (word->kind == TOKEN_USING || token_is_word(word, "maybe_unused") ||
            token_is_word(word, "no_unique_address") ||
            (word->kind == TOKEN_IDENTIFIER && word[-1].kind == TOKEN_SCOPE &&
             syntax_attribute_kind(word, false) != ATTRIBUTE_UNKNOWN))
            return token;
    return end;
}

static bool starts_parameters(Parser *parser, const Token *open, uint32_t depth);

// Whether a type stands here that starts no expression.
static bool starts_type(Parser *parser, const Token *token) {
    bool is_type = token->kind == TOKEN_IDENTIFIER ? parser_lookup(parser, token->name).class == NAME_TYPE
                                                   : token_is_type_word(token);
    return token->kind == TOKEN_CONST ||
           (is_type && (token[1].kind == TOKEN_RIGHT_PAREN || token[1].kind == TOKEN_COMMA ||
                        token[1].kind == TOKEN_ELLIPSIS || is_indirection(token + 1)));
}

// Whether the parentheses after a type hold a declarator, as in `float (*p)[4]` or `float(int)`, rather than
// what is cast.
static bool holds_declarator(Parser *parser, const Token *open, bool starts_item, uint32_t depth) {
    const Token *token = open + 1, *after = parser_after(parser, open);
    if (starts_type(parser, token)) return true;
    bool is_indirect = is_indirection(token);
    while (is_indirection(token) || token->kind == TOKEN_CONST || token->kind == TOKEN_RESTRICT) token++;
    bool is_named = token->kind == TOKEN_IDENTIFIER;
    for (token += is_named; token->kind == TOKEN_LEFT_BRACKET;) token = parser_after(parser, token);
    if (token + 1 != after)
        return is_indirect && is_named && token->kind == TOKEN_LEFT_PAREN &&
               after->kind == TOKEN_LEFT_BRACKET;
    if (!is_named) return is_indirect;
    if (!is_indirect && !starts_item) return false;
    if (after->kind == TOKEN_LEFT_PAREN) return starts_parameters(parser, after, depth + 1);
    return after->kind == TOKEN_LEFT_BRACKET ||
           (starts_item && (after->kind == TOKEN_SEMICOLON || after->kind == TOKEN_ASSIGN));
}

// Whether a type that ends at `next` starts `float(x)` or `float2{x, y}`.
static bool is_cast(Parser *parser, const Token *next, bool starts_item, uint32_t depth) {
    return next->kind == TOKEN_LEFT_BRACE ||
           (next->kind == TOKEN_LEFT_PAREN && !holds_declarator(parser, next, starts_item, depth));
}

// As against the arguments in `int n(1)`.
static bool starts_parameters(Parser *parser, const Token *open, uint32_t depth) {
    const Token *token = open + 1;
    if (depth > LIMIT_TYPE_DEPTH) return false;
    if (token_is_type_word(token)) return !is_cast(parser, token + 1, false, depth);
    if (!path_starts(token))
        return token->kind == TOKEN_RIGHT_PAREN || token->kind == TOKEN_ELLIPSIS ||
               token->kind == TOKEN_ATTRIBUTE || token->kind == TOKEN_AUTO || token->kind == TOKEN_TYPEOF ||
               parser_starts_specifiers(parser, token) ||
               (token->kind == TOKEN_LEFT_BRACKET && (!parser->in_body && parser_after(parser, token)->name));
    Path path = path_scan(parser, token, false);
    if (path.meaning.class == NAME_TYPE) return !is_cast(parser, path.end, false, depth);
    if (path.meaning.class) return path.end->kind == TOKEN_IDENTIFIER;
    return path.end->kind == TOKEN_IDENTIFIER ||
           (!parser->in_body && path.end->kind != TOKEN_LEFT_PAREN && !token_is_word(token, "warpSize"));
}

static bool follows_specifier(const Parser *parser) {
    const Token *previous = parser->feed.current;
    return parser->feed.follows_type || parser->feed.cursor == parser->type_start ||
           (previous && (token_is_type_word(previous) || token_is_modifier(previous)));
}

static bool starts_cast(Parser *parser, const Token *next) {
    if (next->kind != TOKEN_LEFT_PAREN && next->kind != TOKEN_LEFT_BRACE) return false;
    const Token *previous = parser->feed.current;
    bool starts_item = !previous || previous->kind == TOKEN_SEMICOLON ||
                       previous->kind == TOKEN_RIGHT_BRACE || previous->kind == TOKEN_LEFT_BRACE ||
                       !parser->in_body;
    return !follows_specifier(parser) &&
           is_cast(parser, next, starts_item && !(previous && previous->kind == TOKEN_ASSIGN), 0);
}

static bool is_special_member(Parser *parser, const Token *first, const Path *path) {
    const Token *previous = parser->feed.current;
    if (parser->in_body || parser->feed.follows_type || parser->feed.frame_count || !previous ||
        parser->feed.marked == first || path->end->kind != TOKEN_LEFT_PAREN || is_indirection(path->end + 1))
        return false;
    switch (previous->kind) {
    case TOKEN_ASSIGN:
    case TOKEN_COMMA:
    case TOKEN_LEFT_PAREN:
    case TOKEN_LEFT_BRACKET:
    case TOKEN_STAR:
    case TOKEN_AMPERSAND:
    case TOKEN_QUESTION: return false;
    default: break;
    }
    const Region *home = parser_home(parser);
    const Token *name = first + (first->kind == TOKEN_TILDE);
    if (name->kind == TOKEN_IDENTIFIER && name[1].kind != TOKEN_SCOPE && !path->qualifier &&
        !path->is_foreign)
        return home->kind == REGION_CLASS && home->name == name->name;
    return path->is_special;
}

// The types in the host's `template <class T> std::ostream &log(T, std::string);`.
static bool starts_host_type(const Token *first, const Path *path) {
    return path->is_foreign && first->flags & TOKEN_OF_HOST && path->end->kind != TOKEN_LEFT_PAREN &&
           (first[-1].kind == TOKEN_LEFT_PAREN || first[-1].kind == TOKEN_COMMA ||
            first[-1].kind == TOKEN_GREATER);
}

static int name_feed(Parser *parser, const Token *first) {
    const Token *previous = parser->feed.current;
    bool is_member = previous && (previous->kind == TOKEN_DOT || previous->kind == TOKEN_ARROW) &&
                     first != parser->type_start;
    Path path = path_scan(parser, first, is_member);
    if (is_special_member(parser, first, &path)) {
        parser->feed.marked = first;
        parser->feed.follows_type = true;
        return GRAMMAR_SPECIAL;
    }
    if (first->kind == TOKEN_TILDE && !is_member && parser->feed.marked != first) return 0;
    NameClass class = path.meaning.class;
    bool is_type =
        !is_member && parser->feed.marked != first &&
        (class == NAME_TYPE || first == parser->type_start ||
         (!class ? parser_is_misspelt_type(parser, first, path.end) || starts_host_type(first, &path) ||
                       (path.is_foreign && parser->in_body && path.end->kind == TOKEN_LEFT_BRACE) ||
                       (path.is_foreign && !parser->in_body && follows_specifier(parser) &&
                        !parser->feed.follows_type)
                 : !path.is_plain && path.end->kind == TOKEN_IDENTIFIER && !path.overshoots));
    bool casts = is_type && !path.overshoots && starts_cast(parser, path.end);
    if (path.is_plain) {
        int kind = parser_feed(parser, casts     ? GRAMMAR_CAST_TYPE
                                       : is_type ? GRAMMAR_TYPE_NAME
                                                 : GRAMMAR_IDENTIFIER);
        parser->feed.follows_type = kind == GRAMMAR_TYPE_NAME;
        return kind;
    }
    path_open(parser, &path, is_type && !casts);
    return casts ? GRAMMAR_CAST_PATH : is_type ? GRAMMAR_TYPE_PATH : GRAMMAR_VALUE_PATH;
}

// `class T` and `typename T`, but not `typename T::size n`.
static bool starts_type_parameter(const Parser *parser, const Token *token) {
    const Frame *frame =
        parser->feed.frame_count ? &parser->frames.items[parser->feed.frame_count - 1] : NULL;
    if (!frame || frame->kind != FRAME_PARAMETERS) return false;
    const Token *next = token + 1 + (token[1].kind == TOKEN_IDENTIFIER);
    return next == frame->close || next->kind == TOKEN_COMMA || next->kind == TOKEN_ASSIGN ||
           next->kind == TOKEN_ELLIPSIS;
}

// Marks the name of a class or an enum as a type, and the colon before its bases.
static void head_mark(Parser *parser, const Token *keyword) {
    const Token *token = keyword + 1 + token_is_class_key(keyword + 1);
    while (opens_double_brackets(token) ||
           ((token->kind == TOKEN_ATTRIBUTE || token->kind == TOKEN_ALIGNAS) &&
            token[1].kind == TOKEN_LEFT_PAREN))
        token = parser_after(parser, token + (token->kind != TOKEN_LEFT_BRACKET));
    if (path_starts(token)) {
        parser->tag_name = token;
        token = path_scan(parser, token, false).end;
    }
    token += token_is_word(token, "final");
    if (token->kind == TOKEN_COLON && (token[1].name || token[1].kind == TOKEN_SCOPE) &&
        token[1].kind != TOKEN_NUMBER)
        parser->base_colon = token;
    parser->base_is_enums = keyword->kind == TOKEN_ENUM;
}

// The base of an enum is fed as a path, so that its end is marked. The colon after a constructor's parameters
// is no bit-field's.
static int colon_feed(Parser *parser, const Token *colon) {
    if (colon != parser->base_colon)
        return colon == parser->after_parameters && !parser->in_body
                   ? parser_feed(parser, parser->in_member ? GRAMMAR_BODY : GRAMMAR_INITIALIZERS)
                   : 0;
    if (parser->base_is_enums) {
        const Token *end = colon;
        while (end->kind != TOKEN_LEFT_BRACE && end->kind != TOKEN_SEMICOLON && end->kind != TOKEN_END) end++;
        parser_push_frame(parser, (Frame){FRAME_PATH, .end = end, .close = end});
    }
    return parser_feed(parser, GRAMMAR_BASE_COLON);
}

// Attributes and the type of a result may stand between a member function's parameters and its body.
static int brace_feed(Parser *parser, const Token *open) {
    const Token *token = parser->after_declarator;
    while (token && token < open && token->kind == TOKEN_ATTRIBUTE) token = parser_after(parser, token + 1);
    if (token == open) return parser_feed(parser, GRAMMAR_DIRECT_BRACE);
    for (token = parser->after_parameters; parser->in_member && token < open;
         token = parser_after(parser, token))
        parser->in_member = token->kind != TOKEN_SEMICOLON && token->kind != TOKEN_LEFT_BRACE &&
                            token->kind != TOKEN_ASSIGN && token->kind != TOKEN_RIGHT_PAREN;
    return parser->in_member && token == open ? parser_feed(parser, GRAMMAR_BODY) : 0;
}

static int bracket_feed(Parser *parser, const Token *open) {
    const Token *previous = parser->feed.current, *after = parser_after(parser, open);
    if (opens_double_brackets(open)) {
        parser_feed(parser, GRAMMAR_DOUBLE_BRACKET);
        parser->feed.cursor++;
        return GRAMMAR_DOUBLE_BRACKET;
    }
    if (!previous) return 0;
    if ((is_indirection(previous) ? previous - 1 : previous)->kind == TOKEN_AUTO)
        return parser_feed(parser, GRAMMAR_BINDINGS);
    bool has_body = after->kind == TOKEN_LEFT_PAREN || after->kind == TOKEN_LEFT_BRACE ||
                    after->kind == TOKEN_ATTRIBUTE || after->kind == TOKEN_MUTABLE;
    bool has_default =
        open[1].kind == TOKEN_ASSIGN || (open[1].kind == TOKEN_AMPERSAND && open[2].kind != TOKEN_IDENTIFIER);
    bool follows_operand =
        (previous->name && previous->kind != TOKEN_RETURN && previous->kind != TOKEN_ELSE) ||
        previous->kind == TOKEN_RIGHT_PAREN || previous->kind == TOKEN_RIGHT_BRACKET ||
        previous->kind == TOKEN_GREATER || previous->kind == TOKEN_SHIFT_RIGHT;
    bool is_attribute =
        open[1].kind == TOKEN_IDENTIFIER && !fnmatch("un@(checked|roll)", open[1].name->text, FNM_EXTMATCH);
    return has_body && (has_default || !follows_operand) && !is_attribute
               ? parser_feed(parser, GRAMMAR_LAMBDA)
               : 0;
}

int cxx_next_token(Parser *parser) {
    const Token *token = parser->feed.cursor, *previous = parser->feed.current;
    TokenKind before = previous ? previous->kind : TOKEN_END;
    if (token == parser->tag_name) parser->type_start = token;
    switch (token->kind) {
    case TOKEN_TYPENAME:
    case TOKEN_CLASS:
        if (starts_type_parameter(parser, token)) return parser_feed(parser, GRAMMAR_TYPE_PARAMETER);
        if (token->kind == TOKEN_TYPENAME) break; // fall through
    case TOKEN_STRUCT:
    case TOKEN_UNION:
    case TOKEN_ENUM:
        if (before != TOKEN_ENUM) head_mark(parser, token);
        return 0;
    case TOKEN_CONST:
    case TOKEN_VOLATILE:
        if (token != parser->after_parameters) return 0;
        parser->after_parameters++;
        return parser_feed(parser, GRAMMAR_OBJECT_QUALIFIER);
    case TOKEN_AUTO: return parser_feed(parser, GRAMMAR_AUTO_TYPE);
    case TOKEN_ELLIPSIS: return parser_feed(parser, GRAMMAR_DOTS);
    case TOKEN_SHIFT_RIGHT: return token == previous ? parser_feed(parser, GRAMMAR_OTHER) : 0;
    case TOKEN_COLON: return colon_feed(parser, token);
    case TOKEN_LEFT_BRACKET: return bracket_feed(parser, token);
    case TOKEN_LEFT_BRACE: return brace_feed(parser, token);
    case TOKEN_LEFT_PAREN:
        return token == parser->after_declarator && !starts_parameters(parser, token, 0)
                   ? parser_feed(parser, GRAMMAR_ARGUMENTS)
                   : 0;
    case TOKEN_LESS:
        if (before == TOKEN_TEMPLATE) return angles_open(parser, FRAME_PARAMETERS);
        return before == TOKEN_STATIC_CAST || before == TOKEN_CONST_CAST ||
                       before == TOKEN_REINTERPRET_CAST || before == TOKEN_REQUEST
                   ? angles_open(parser, FRAME_CAST)
                   : 0;
    case TOKEN_TEMPLATE: return before == TOKEN_DOT || before == TOKEN_ARROW ? name_feed(parser, token) : 0;
    case TOKEN_TILDE: return token[1].kind == TOKEN_IDENTIFIER ? name_feed(parser, token) : 0;
    default: break;
    }
    if (token_is_type_word(token) && starts_cast(parser, token + 1))
        return parser_feed(parser, GRAMMAR_CAST_TYPE);
    return path_starts(token) ? name_feed(parser, token) : 0;
}

// The body of a constructor comes after its initializers, which may be in braces too.
static const Token *body_end(const Parser *parser, const Token *start) {
    const Token *token = start;
    while (token->kind != TOKEN_END && token->kind != TOKEN_SEMICOLON && token->kind != TOKEN_RIGHT_BRACE) {
        bool is_body =
            token->kind == TOKEN_LEFT_BRACE &&
            (token == start || token[-1].kind == TOKEN_RIGHT_PAREN || token[-1].kind == TOKEN_RIGHT_BRACE);
        token = parser_after(parser, token);
        if (is_body) break;
    }
    return token;
}

void parser_defer_body(Parser *parser, SyntaxDeclaration *declaration) {
    const Token *start = parser->feed.current, *end = body_end(parser, start);
    vec_push(parser->arena, &parser->deferred, (Deferred){declaration, parser->region, start, end});
    declaration->kind = DECLARE_FUNCTION;
    parser->in_member = false;
    parser->feed.cursor = end;
    parser->feed.current = end - 1;
}
