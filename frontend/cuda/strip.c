// Takes the host's parts out of a declaration that device code needs: the functions that are not __device__,
// which may be any C++ at all, and the variable in `struct Point {...} origin;`. A function may still hide a
// name, change its class or answer a trait, so it leaves its prototype, or else a TOKEN_LEFT_OUT.
#include "frontend/cuda/cuda.h"

static void range_copy(const Outline *outline, uint32_t start, uint32_t end, Tokens *output) {
    while (start < end) vec_push(outline->arena, output, outline->tokens[start++]);
}

static void omission_add(const Outline *outline, Omission omission, const Token *token, Tokens *output) {
    vec_push(outline->arena, output,
             (Token){TOKEN_LEFT_OUT, .omission = omission, .location = token->location, .name = token->name});
    vec_push(outline->arena, output, (Token){TOKEN_SEMICOLON, .location = token->location});
}

// The classes within a function are for where that function runs, so they stay whole. But a macro that packs
// the classes after it packs these too.
static void whole_copy(const Outline *outline, const Declaration *declaration, uint32_t end, Tokens *output) {
    for (uint32_t i = declaration->start, body = 0; i < end; i++) {
        const Token *token = &outline->tokens[i];
        vec_push(outline->arena, output, *token);
        if (body && i == body) omission_add(outline, OMITTED_MACRO, declaration->layout_macro, output);
        if (declaration->layout_macro && token_is_class_key(token) && token[-1].kind != TOKEN_ENUM)
            body = outline_member(outline, i).body;
    }
}

static bool is_access(const Token *token) {
    return token->kind == TOKEN_PUBLIC || token->kind == TOKEN_PROTECTED || token->kind == TOKEN_PRIVATE;
}

// 0 for a function that has a name.
static TokenKind operator_kind(const Outline *outline, const Declaration *function) {
    const Token *token = &outline->tokens[function->overloads];
    if (!function->overloads) return 0;
    return token->name && token->kind != TOKEN_NEW && token->kind != TOKEN_DELETE ? TOKEN_OPERATOR
                                                                                  : token->kind;
}

static bool ends_prototype(TokenKind kind) {
    return token_kind_ends_list(kind) || kind == TOKEN_LEFT_BRACE || kind == TOKEN_COLON || kind == TOKEN_TRY;
}

// The mark in front says what it declares, in case the parser cannot read it. A constructor has no `name`.
static void prototype_add(const Outline *outline, const Declaration *function, Name *name, Tokens *output) {
    const Token *tokens = outline->tokens;
    Token mark = {TOKEN_HOST, .overloads = operator_kind(outline, function),
                  .location = tokens[function->name ?: function->start].location, .name = name};
    uint32_t end = function->parameters;
    while (!ends_prototype(tokens[end].kind)) end = outline_after(outline, end);
    vec_push(outline->arena, output, mark);
    vec_push(outline->arena, output, (Token){TOKEN_SEMICOLON, .location = mark.location});
    for (uint32_t i = function->start; i < end; i++) {
        vec_push(outline->arena, output, tokens[i]);
        vec_last(output).flags |= TOKEN_OF_HOST;
    }
    vec_push(outline->arena, output, (Token){TOKEN_SEMICOLON, .location = tokens[end].location});
}

// A word too many must be a macro that is not defined. That may say __device__, or declare anything.
static void member_drop(const Outline *outline, const Declaration *member, const Name *own, Tokens *output) {
    const Token *name = &outline->tokens[member->name ? member->name : member->start];
    bool is_constructor = member->name && name->name == own && !member->is_destructor,
         is_plain = member->name && !is_constructor && !member->is_destructor;
    uint32_t words = member->is_destructor                                                ? 0
                     : is_constructor || operator_kind(outline, member) == TOKEN_OPERATOR ? 1
                                                                                          : 2;
    if (member->is_friend && !outline_has_body(outline, member)) return;
    if (member->is_friend && cuda_may_be_device(outline, member))
        omission_add(outline, OMITTED_MACRO, name, output);
    else if (member->is_virtual)
        omission_add(outline, OMITTED_VIRTUAL, name, output);
    else if (!member->is_friend && (member->word_count > words || member->follows_macro))
        omission_add(outline, is_plain && !outline_may_be_macro(name) ? OMITTED_MAYBE_DEVICE : OMITTED_MACRO,
                     name, output);
    else if (is_plain && member->word_count < words)
        omission_add(outline, OMITTED_MACRO, name, output);
    else if (member->is_destructor)
        omission_add(outline, OMITTED_DESTRUCTOR, name, output);
    else if (member->name || member->overloads)
        prototype_add(outline, member, is_plain ? name->name : NULL, output);
}

// Such a friend, as in `friend T operator+<>(T, T);`, declares nothing new.
static bool befriends_instance(const Outline *outline, const Declaration *member) {
    return member->is_friend && member->parameters &&
           outline->tokens[member->end - 1].kind == TOKEN_SEMICOLON &&
           member->parameters != member->overloads + 1 &&
           outline->tokens[member->parameters - 1].kind == TOKEN_GREATER;
}

static bool is_for_host(const Outline *outline, const Declaration *declaration) {
    return declaration_is_host_function(declaration) && !declaration->is_defaulted &&
           !(outline->tokens[declaration->start].flags & TOKEN_MAY_BE_HOSTS);
}

static void declaration_strip(const Outline *outline, const Declaration *declaration, uint32_t end,
                              uint32_t depth, Tokens *output);

static void class_strip(const Outline *outline, const Declaration *declaration, uint32_t depth,
                        Tokens *output) {
    const Name *own = declaration->tag ? outline->tokens[declaration->tag].name : NULL;
    for (uint32_t at = declaration->body + 1; at < outline->partners[declaration->body];) {
        if (is_access(&outline->tokens[at])) {
            uint32_t end = at + 1 + (outline->tokens[at + 1].kind == TOKEN_COLON);
            range_copy(outline, at, end, output);
            at = end;
            continue;
        }
        Declaration member = outline_member(outline, at);
        member.layout_macro = declaration->layout_macro;
        if (!member.is_function && member.word_count > 2 && outline_may_be_macro(&outline->tokens[at]))
            omission_add(outline, OMITTED_MACRO, &outline->tokens[member.start++], output);
        if (befriends_instance(outline, &member))
            omission_add(outline, OMITTED_FRIEND, &outline->tokens[at], output);
        else if (member.is_virtual || is_for_host(outline, &member))
            member_drop(outline, &member, own, output);
        else
            declaration_strip(outline, &member, member.end, depth + 1, output);
        at = member.end;
    }
}

static void declaration_strip(const Outline *outline, const Declaration *declaration, uint32_t end,
                              uint32_t depth, Tokens *output) {
    if (!declaration->body || depth >= LIMIT_TYPE_DEPTH) {
        whole_copy(outline, declaration, end, output);
        return;
    }
    uint32_t macro = declaration->tag_macro;
    range_copy(outline, declaration->start, macro, output);
    range_copy(outline, macro ? outline_after_macro(outline, macro) : declaration->start,
               declaration->body + 1, output);
    class_strip(outline, declaration, depth, output);
    // Such as the PACKED of `struct Header {...} PACKED;`. Any other name there is a variable's.
    if (end < declaration->end && cuda_may_set_layout(outline, end)) macro = end;
    if (macro || declaration->layout_macro)
        omission_add(outline, OMITTED_MACRO, macro ? &outline->tokens[macro] : declaration->layout_macro,
                     output);
    range_copy(outline, outline->partners[declaration->body], end, output);
}

// A shift operator with such a macro is for a stream.
bool cuda_may_be_device(const Outline *outline, const Declaration *declaration) {
    TokenKind kind = declaration->overloads ? outline->tokens[declaration->overloads].kind : TOKEN_SHIFT_LEFT;
    return declaration_is_host_function(declaration) &&
           (declaration->name || (kind != TOKEN_SHIFT_LEFT && kind != TOKEN_SHIFT_RIGHT)) &&
           !declaration->qualifier && (declaration->word_count > 2 || declaration->follows_macro);
}

void cuda_strip(const Outline *outline, const Declaration *declaration, Tokens *output) {
    if (cuda_may_be_device(outline, declaration)) {
        omission_add(outline, declaration->name ? OMITTED_MAYBE_DEVICE : OMITTED_OPERATOR,
                     &outline->tokens[declaration->name ?: declaration->start], output);
        return;
    }
    if (declaration->is_asked) {
        prototype_add(outline, declaration,
                      declaration->name ? outline->tokens[declaration->name].name : NULL, output);
        return;
    }
    bool type_only = declaration->type_end && !declaration->on_device && !declaration->is_typedef &&
                     !declaration->is_constant && !declaration->is_constexpr;
    uint32_t end = type_only ? declaration->type_end : declaration->end;
    declaration_strip(outline, declaration, end, 0, output);
    if (type_only)
        vec_push(outline->arena, output, (Token){TOKEN_SEMICOLON, .location = outline->tokens[end].location});
}
