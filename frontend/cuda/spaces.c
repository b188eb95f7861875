// nvcc takes a function's execution space from its first declaration, so a definition outside its class or
// namespace and an explicit specialization need not repeat __device__. Only names are matched here; the
// checker drops what turns out to be another overload.
#include "frontend/cuda/cuda.h"

typedef struct Key {
    const Name *owner, *name; // NULL for a namespace, and for any operator
    uint32_t is_destructor, needs_body;
} Key;

static const Name *name_at(const Outline *outline, uint32_t index) {
    return index ? outline->tokens[index].name : NULL;
}

static Key key_make(const Outline *outline, const Declaration *function, const Name *owner, bool needs_body) {
    return (Key){owner, name_at(outline, function->name), function->is_destructor, needs_body};
}

static void function_note(const Outline *outline, Map *known, const Declaration *function,
                          const Name *owner) {
    if (!function->is_function || !function->on_device || function->is_kernel) return;
    bool needs_body = outline->tokens[function->end - 1].kind == TOKEN_SEMICOLON;
    for (int i = 0; i <= needs_body; i++) {
        Key key = key_make(outline, function, owner, i);
        map_enter(outline->arena, known, &key, sizeof key)->value = known;
    }
}

static void members_note(const Outline *outline, Map *known, const Declaration *declaration, uint32_t depth) {
    uint32_t open = declaration->body;
    for (uint32_t at = open + 1; open && depth < LIMIT_TYPE_DEPTH && at < outline->partners[open];) {
        Declaration member = outline_member(outline, at);
        function_note(outline, known, &member, name_at(outline, declaration->tag));
        members_note(outline, known, &member, depth + 1);
        at = member.end;
    }
}

static bool may_inherit(const Outline *outline, const Declaration *declaration) {
    return declaration->is_function && !declaration->on_device && !declaration->is_constexpr &&
           (declaration->qualifier || declaration->is_instance) &&
           outline->tokens[declaration->end - 1].kind == TOKEN_RIGHT_BRACE;
}

void cuda_spaces_inherit(Outline *outline, Token *tokens) {
    bool is_needed = false;
    vec_each (declaration, &outline->declarations) is_needed |= may_inherit(outline, declaration);
    if (!is_needed) return;
    Map known = {0};
    vec_each (declaration, &outline->declarations) {
        if (!declaration->qualifier) function_note(outline, &known, declaration, NULL);
        members_note(outline, &known, declaration, 0);
    }
    vec_each (declaration, &outline->declarations) {
        if (!may_inherit(outline, declaration)) continue;
        const Name *owner = name_at(outline, declaration->qualifier);
        Key key = key_make(outline, declaration, owner && set_has(&outline->types, owner) ? owner : NULL,
                           !declaration->is_instance);
        declaration->on_device = map_find(&known, &key, sizeof key);
        for (uint32_t i = declaration->start;
             declaration->on_device && !declaration->is_instance && i < declaration->end; i++)
            tokens[i].flags |= TOKEN_MAY_BE_HOSTS;
    }
}
