// Scopes. Each name points to its innermost binding, so a lookup takes no search, and closing a scope puts
// back what its bindings shadowed. A user's name that is unbound falls back to its built-in counterpart.
#include "frontend/check/checker.h"

#include <fnmatch.h>

static void **binding_slot(Name *name, bool is_tag) { return is_tag ? &name->tag : &name->binding; }

uint32_t scope_open(Checker *checker) {
    checker->depth++;
    return checker->bindings.count;
}

void scope_close(Checker *checker, uint32_t mark) {
    for (uint32_t i = mark; i < checker->bindings.count; i++)
        usage_report(checker, checker->bindings.items[i]->symbol);
    while (checker->bindings.count > mark) {
        const Binding *binding = vec_pop(&checker->bindings);
        *binding_slot(binding->name, binding->is_tag) = binding->shadowed;
    }
    Body *body = checker->context.body;
    for (; body && body->protection && body->protection->depth == checker->depth;
         body->protection = body->protection->outer)
        body->protection->last = body->protection_count;
    checker->depth--;
}

void scope_bind(Checker *checker, Name *name, Symbol *symbol, bool is_tag) {
    void **slot = binding_slot(name, is_tag);
    *slot = checker_new(checker, Binding, name, symbol, *slot, ++checker->serial, checker->depth, is_tag);
    vec_push(checker->arena, &checker->bindings, *slot);
}

void scope_declare(Checker *checker, Symbol *symbol) {
    if (!symbol->name) return;
    const Symbol *earlier = scope_find_here(checker, symbol->name);
    if (earlier) {
        report_error(checker, symbol->location, "'%s' is already declared in this scope", symbol->name->text);
        report_previous(checker, earlier->location);
    }
    scope_bind(checker, symbol->name, symbol, false);
}

Binding *scope_visible(const Checker *checker, Binding *binding) {
    while (binding && binding->serial > checker->context.visible_until &&
           binding->serial < checker->context.visible_from)
        binding = binding->shadowed;
    return binding;
}

Binding *scope_add_builtin(Checker *checker, Name *name) {
    Symbol *builtin = builtin_find(checker, name);
    if (!builtin) return NULL;
    Binding *binding = checker_new(checker, Binding, .name = name, .symbol = builtin);
    Binding *last = name->binding;
    while (last && last->shadowed) last = last->shadowed;
    if (last)
        last->shadowed = binding;
    else
        name->binding = binding;
    return binding;
}

bool scope_is_foreign(const Checker *checker, const Name *name) {
    static const char pattern[] =
        "@(clamp|len|global@(Idx|Dim)|@(clock|sleep)_ns|@(half|bfloat16)_@(to|from)_float|"
        "@(atomic|warp|sync|fast|memory)_*)";
    return checker->cuda && fnmatch(pattern, name->text, FNM_EXTMATCH) == 0;
}

Binding *scope_find_built_in(Checker *checker, Name *name) {
    bool may_be_users = name->flags & (NAME_OF_HOST | NAME_AFTER_MISSING);
    name = name_built_in(checker->names, name);
    Binding *binding = scope_visible(checker, name->binding);
    if (may_be_users && (!binding || binding->depth < DEPTH_FILE) && scope_is_foreign(checker, name))
        return NULL;
    return binding ? binding : scope_add_builtin(checker, name);
}

Binding *scope_find(Checker *checker, Name *name) {
    Binding *binding = scope_visible(checker, name->binding);
    return binding ? binding : scope_find_built_in(checker, name);
}

Binding *scope_find_tag(const Checker *checker, const Name *name) {
    Binding *binding = scope_visible(checker, name->tag);
    return binding || !name_fallback(name) ? binding : scope_find_tag(checker, name->counterpart);
}

Symbol *scope_find_here(const Checker *checker, const Name *name) {
    const Binding *binding = name->binding;
    return binding && binding->depth == checker->depth ? binding->symbol : NULL;
}

const Type *scope_find_type(Checker *checker, Name *name) {
    const Binding *binding = scope_visible(checker, name->binding);
    const Binding *tag = checker->cuda ? scope_visible(checker, name->tag) : NULL;
    if (binding && binding->symbol->kind != SYMBOL_TYPE) binding = NULL;
    if (tag && (!binding || binding->depth < tag->depth)) binding = tag;
    if (binding) return binding->symbol->type;
    return name_fallback(name) ? scope_find_type(checker, name->counterpart) : NULL;
}

Symbol *symbol_new(Checker *checker, SymbolKind kind, const Token *name, const Type *type) {
    Symbol *symbol = arena_new(checker->arena, Symbol);
    symbol->kind = kind;
    symbol->type = type;
    if (name) {
        symbol->name = name->name;
        symbol->location = name->location;
    }
    return symbol;
}
