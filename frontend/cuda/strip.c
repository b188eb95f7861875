// Takes the host's parts out of a declaration that device code needs: the member functions that are not
// __device__, which may be any C++ at all, and the variable in `struct Point {...} origin;`.
#include "frontend/cuda/cuda.h"

static void range_copy(const Outline *outline, uint32_t start, uint32_t end, Tokens *output) {
    while (start < end) vec_push(outline->arena, output, outline->tokens[start++]);
}

static bool is_access(const Token *token) {
    return token->kind == TOKEN_PUBLIC || token->kind == TOKEN_PROTECTED || token->kind == TOKEN_PRIVATE;
}

// Whether the class has such a member decides its layout as a base, and whether it is an aggregate.
static unsigned member_drop(const Outline *outline, const Declaration *member, Tokens *output) {
    const Token *name = &outline->tokens[member->parameters ? member->parameters - 1 : member->start];
    bool has_type = false;
    for (uint32_t i = member->start; &outline->tokens[i] < name; i = outline_after(outline, i)) {
        TokenKind kind = outline->tokens[i].kind;
        if (kind == TOKEN_VIRTUAL) range_copy(outline, i, i + 1, output); // for the parser to refuse
        if (kind == TOKEN_VIRTUAL)
            vec_push(outline->arena, output, (Token){TOKEN_SEMICOLON, .location = name->location});
        if (kind == TOKEN_TEMPLATE && outline_after_angles(outline, i + 1))
            i = outline_after_angles(outline, i + 1) - 1;
        else
            has_type |= kind != TOKEN_EXPLICIT && kind != TOKEN_INLINE && kind != TOKEN_ATTRIBUTE &&
                        !outline->partners[i];
    }
    if (name->kind == TOKEN_ASSIGN || name[-1].kind == TOKEN_TILDE) return TOKEN_HOST_SPECIAL;
    if (name->kind != TOKEN_IDENTIFIER || member->overloads) return 0;
    if (has_type) name->name->flags |= NAME_OF_HOST_MEMBER;
    return has_type ? 0 : TOKEN_HOST_CONSTRUCTOR;
}

static void declaration_strip(const Outline *outline, const Declaration *declaration, uint32_t end,
                              uint32_t depth, Tokens *output);

static void class_strip(const Outline *outline, uint32_t open, uint32_t depth, Tokens *output) {
    uint32_t brace = output->count;
    range_copy(outline, open, open + 1, output);
    for (uint32_t at = open + 1; at < outline->partners[open];) {
        if (is_access(&outline->tokens[at])) {
            uint32_t end = at + 1 + (outline->tokens[at + 1].kind == TOKEN_COLON);
            range_copy(outline, at, end, output);
            at = end;
            continue;
        }
        Declaration member = outline_member(outline, at);
        if (member.is_function && !member.on_device && !member.is_constexpr && !member.is_defaulted) {
            unsigned flags = member_drop(outline, &member, output);
            output->items[brace].flags |= flags;
        } else {
            declaration_strip(outline, &member, member.end, depth + 1, output);
        }
        at = member.end;
    }
}

// The classes within a function are for where that function runs, so they stay whole.
static void declaration_strip(const Outline *outline, const Declaration *declaration, uint32_t end,
                              uint32_t depth, Tokens *output) {
    uint32_t copied = declaration->start;
    for (uint32_t i = copied; i < declaration->type_end && depth < LIMIT_TYPE_DEPTH;
         i = outline_after(outline, i)) {
        const Token *token = &outline->tokens[i];
        if (token->kind == TOKEN_ENUM) break;
        uint32_t open = token_is_class_key(token) ? outline_class_body(outline, i) : 0;
        if (!open) continue;
        range_copy(outline, copied, open, output);
        class_strip(outline, open, depth, output);
        copied = outline->partners[open];
        break;
    }
    range_copy(outline, copied, end, output);
}

void cuda_strip(const Outline *outline, const Declaration *declaration, Tokens *output) {
    bool type_only = declaration->type_end && !declaration->on_device && !declaration->is_typedef &&
                     !declaration->is_constant && !declaration->is_constexpr;
    uint32_t end = type_only ? declaration->type_end : declaration->end;
    declaration_strip(outline, declaration, end, 0, output);
    if (type_only)
        vec_push(outline->arena, output, (Token){TOKEN_SEMICOLON, .location = outline->tokens[end].location});
}
