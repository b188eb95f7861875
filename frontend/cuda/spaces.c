// nvcc takes a function's execution space from any of its declarations, so its definition and an explicit
// specialization need not repeat __device__, and a member's definition alone may say it. Only names are
// matched here; the checker drops what turns out to be another overload.
#include "frontend/cuda/cuda.h"

// What is known to be __device__ under a name. A class is noted with no function.
typedef enum Fact { HAS_FUNCTION, HAS_PROTOTYPE, HAS_MEMBER, HAS_DEFINITION_ONLY, IS_CLASS } Fact;

typedef struct Key {
    const Name *owner, *name; // NULL for a namespace, and for an operator
    uint16_t is_destructor, overloads;
    Fact fact;
} Key;

static const Name *name_at(const Outline *outline, uint32_t index) {
    return index ? outline->tokens[index].name : NULL;
}

// Only free operators are told apart.
static Key key_make(const Outline *outline, const Declaration *function, const Name *owner, Fact fact) {
    bool is_free = function->overloads && !owner && fact != HAS_MEMBER;
    return (Key){owner, name_at(outline, function->name), function->is_destructor,
                 is_free ? outline->tokens[function->overloads].kind : 0, fact};
}

static void fact_note(const Outline *outline, Map *known, Key key) {
    map_enter(outline->arena, known, &key, sizeof key)->value = known;
}

static bool fact_holds(const Map *known, Key key) { return map_find(known, &key, sizeof key); }

static void function_note(const Outline *outline, Map *known, const Declaration *function,
                          const Name *owner) {
    if (!function->is_function || !function->on_device || function->is_kernel) return;
    if (function->is_friend) owner = NULL;
    fact_note(outline, known, key_make(outline, function, owner, HAS_FUNCTION));
    if (!outline_has_body(outline, function))
        fact_note(outline, known, key_make(outline, function, owner, HAS_PROTOTYPE));
    if (owner) fact_note(outline, known, key_make(outline, function, NULL, HAS_MEMBER));
}

static void members_note(const Outline *outline, Map *known, const Declaration *declaration, uint32_t depth) {
    uint32_t open = declaration->body;
    const Name *owner = name_at(outline, declaration->tag);
    if (open) fact_note(outline, known, (Key){owner, .fact = IS_CLASS});
    for (uint32_t at = open + 1; open && depth < LIMIT_TYPE_DEPTH && at < outline->partners[open];) {
        Declaration member = outline_member(outline, at);
        function_note(outline, known, &member, owner);
        members_note(outline, known, &member, depth + 1);
        at = member.end;
    }
}

static bool may_inherit(const Outline *outline, const Declaration *declaration) {
    return declaration_is_host_function(declaration) && outline_has_body(outline, declaration);
}

static bool inherits(const Outline *outline, const Map *known, const Declaration *function) {
    const Name *owner = name_at(outline, function->qualifier);
    Fact wanted = function->is_instance ? HAS_FUNCTION : HAS_PROTOTYPE;
    bool as_free = fact_holds(known, key_make(outline, function, NULL, wanted));
    if (!owner) return as_free && !cuda_may_be_device(outline, function);
    if (fact_holds(known, (Key){owner, .fact = IS_CLASS}))
        return fact_holds(known,
                          key_make(outline, function, owner, wanted)) || // or a namespace has its name too
               (as_free && function->name && outline->tokens[function->name + 1].kind == TOKEN_LESS);
    return set_has(&outline->types, owner) ? fact_holds(known, key_make(outline, function, NULL, HAS_MEMBER))
                                           : as_free;
}

static void tokens_mark(Token *tokens, const Declaration *function) {
    for (uint32_t i = function->start; i < function->end; i++) tokens[i].flags |= TOKEN_MAY_BE_HOSTS;
}

static bool may_bequeath(const Declaration *declaration) {
    return declaration->is_function && declaration->qualifier && declaration->on_device &&
           !declaration->is_instance;
}

static void members_inherit(const Outline *outline, const Map *known, const Declaration *declaration,
                            Token *tokens, uint32_t depth) {
    uint32_t open = declaration->body;
    for (uint32_t at = open + 1; open && depth < LIMIT_TYPE_DEPTH && at < outline->partners[open];) {
        Declaration member = outline_member(outline, at);
        if (declaration_is_host_function(&member) && !outline_has_body(outline, &member) &&
            fact_holds(known,
                       key_make(outline, &member, name_at(outline, declaration->tag), HAS_DEFINITION_ONLY)))
            tokens_mark(tokens, &member);
        members_inherit(outline, known, &member, tokens, depth + 1);
        at = member.end;
    }
}

static void definitions_bequeath(const Outline *outline, Map *known, Token *tokens) {
    uint32_t count = known->count;
    vec_each (function, &outline->declarations) {
        const Name *owner = name_at(outline, function->qualifier);
        if (may_bequeath(function) && !fact_holds(known, key_make(outline, function, owner, HAS_PROTOTYPE)))
            fact_note(outline, known, key_make(outline, function, owner, HAS_DEFINITION_ONLY));
    }
    vec_each (declaration, &outline->declarations)
        if (known->count > count) members_inherit(outline, known, declaration, tokens, 0);
}

void cuda_spaces_inherit(Outline *outline, Token *tokens) {
    bool is_needed = false;
    vec_each (declaration, &outline->declarations)
        is_needed |= may_inherit(outline, declaration) || may_bequeath(declaration);
    if (!is_needed) return;
    Map known = {0};
    vec_each (declaration, &outline->declarations) {
        if (!declaration->qualifier) function_note(outline, &known, declaration, NULL);
        members_note(outline, &known, declaration, 0);
    }
    definitions_bequeath(outline, &known, tokens);
    vec_each (declaration, &outline->declarations) {
        if (!may_inherit(outline, declaration)) continue;
        declaration->on_device = inherits(outline, &known, declaration);
        if (declaration->on_device && !declaration->is_instance) tokens_mark(tokens, declaration);
    }
}
