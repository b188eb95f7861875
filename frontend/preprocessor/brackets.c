// Where the brackets of an outline close, and the angles around a template's arguments.
#include "frontend/preprocessor/outline.h"

#include <limits.h>

// Template arguments are short. Looking no further keeps a long run of `a < b` linear.
enum { LONGEST_TEMPLATE_ARGUMENTS = 512 };

bool outline_match_brackets(Outline *outline, Diagnostics *diagnostics) {
    Vec(uint32_t) open = {0};
    for (uint32_t i = 0;; i++) {
        const Token *token = &outline->tokens[i];
        TokenKind kind = token->kind;
        if (kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET || kind == TOKEN_LEFT_BRACE)
            vec_push(outline->arena, &open, i);
        if (kind != TOKEN_RIGHT_PAREN && kind != TOKEN_RIGHT_BRACKET && kind != TOKEN_RIGHT_BRACE &&
            kind != TOKEN_END)
            continue;
        if (!open.count) {
            if (kind != TOKEN_END)
                diagnostic_error(diagnostics, token->location, "this '%s' closes nothing", token_text(token));
            return kind == TOKEN_END;
        }
        const Token *opener = &outline->tokens[vec_last(&open)];
        _Static_assert(TOKEN_RIGHT_PAREN == TOKEN_LEFT_PAREN + 1 &&
                           TOKEN_RIGHT_BRACKET == TOKEN_LEFT_BRACKET + 1 &&
                           TOKEN_RIGHT_BRACE == TOKEN_LEFT_BRACE + 1,
                       "each closing kind follows its opening one");
        if (opener->kind + 1U != kind) {
            diagnostic_error(diagnostics, opener->location, "this '%s' is never closed", token_text(opener));
            if (kind != TOKEN_END)
                diagnostic_note(diagnostics, token->location, "'%s' comes first", token_text(token));
            return false;
        }
        outline->partners[vec_pop(&open)] = i;
    }
}

// Whether a value stands before this `<`, as in `sizeof(T) < 4`, or as N does in `template <int N, bool = N <
// 4>`.
static bool is_comparison(const Token *first, const Token *less) {
    if (less == first) return false;
    if (less[-1].kind != TOKEN_IDENTIFIER)
        return less[-1].kind == TOKEN_RIGHT_PAREN || less[-1].kind == TOKEN_NUMBER;
    for (const Token *token = first + 1; token < less - 1 && less - first < LONGEST_TEMPLATE_ARGUMENTS;
         token++) {
        TokenKind before = token[-1].kind;
        if (token->name == less[-1].name && (before == TOKEN_INT || before == TOKEN_UNSIGNED ||
                                             before == TOKEN_LONG || before == TOKEN_IDENTIFIER))
            return true;
    }
    return false;
}

// Whether no template's argument holds this, though the rest of a declaration may.
static bool follows_angles(const Outline *outline, uint32_t index) {
    const Token *token = &outline->tokens[index];
    if (token->kind != TOKEN_LEFT_BRACE)
        return token_kind_ends_list(token->kind) || token->kind == TOKEN_OPERATOR;
    TokenKind last = outline->tokens[outline->partners[index] - 1].kind;
    return last == TOKEN_SEMICOLON || token[-1].kind == TOKEN_RIGHT_PAREN || token[-1].kind == TOKEN_CONST;
}

static bool may_follow_angles(const Token *token) {
    return token->name || token->kind == TOKEN_LEFT_BRACE || token->kind == TOKEN_LEFT_PAREN ||
           token->kind == TOKEN_COLON || token->kind == TOKEN_SEMICOLON;
}

// If they are sure to close and yet seem not to, some `<` was a comparison. They then end at the shallowest
// `>`.
uint32_t outline_after_angles(const Outline *outline, uint32_t index, bool are_sure) {
    const Token *first = &outline->tokens[index];
    uint32_t likeliest = 0;
    for (int depth = 0, least = INT_MAX, steps = 0;
         steps < LONGEST_TEMPLATE_ARGUMENTS && !follows_angles(outline, index); steps++) {
        TokenKind kind = outline->tokens[index].kind;
        int closed = (kind == TOKEN_GREATER) + 2 * (kind == TOKEN_SHIFT_RIGHT);
        depth += (kind == TOKEN_LESS && !is_comparison(first, &outline->tokens[index])) - closed;
        index = outline_after(outline, index);
        if (depth <= 0) return index;
        if (are_sure && closed && depth < least && may_follow_angles(&outline->tokens[index])) {
            least = depth;
            likeliest = index;
        }
    }
    return likeliest;
}
