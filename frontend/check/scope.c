// Scopes. In blocks each name points to its innermost binding, so a lookup takes no search, and closing one
// puts back what its bindings shadowed. The bindings of all other scopes stay, in one map.
#include "frontend/check/checker.h"

typedef struct MemberKey {
    const Scope *scope;
    const Name *name;
    uintptr_t space;
} MemberKey;

// Hygiene keeps built-in names apart from the user's only in the file and the prelude: a member is the same
// whoever names it.
static MemberKey member_key(const Checker *checker, const Scope *scope, const Name *name, NameSpace space) {
    bool is_outermost = scope == checker->global || scope == checker->prelude;
    return (MemberKey){scope, is_outermost ? name : name_of_user((Name *)name), space};
}

static void **local_slot(Name *name, NameSpace space) {
    return space == SPACE_TAG ? &name->tag : &name->binding;
}

uint32_t scope_open(Checker *checker) {
    checker->context.depth++;
    return checker->bindings.count;
}

void scope_close(Checker *checker, uint32_t mark) {
    for (uint32_t i = mark; i < checker->bindings.count; i++)
        usage_report(checker, checker->bindings.items[i]->symbol);
    while (checker->bindings.count > mark) {
        const Binding *binding = vec_pop(&checker->bindings);
        *local_slot(binding->name, binding->space) = binding->shadowed;
    }
    Body *body = checker->context.body;
    for (; body && body->protection && body->protection->depth == checker->context.depth;
         body->protection = body->protection->outer)
        body->protection->last = body->protection_count;
    checker->context.depth--;
}

Scope *scope_new(Checker *checker, int kind, Scope *parent) {
    return checker_new(checker, Scope, kind, .parent = parent);
}

void scope_bind_in(Checker *checker, const Scope *scope, Name *name, Symbol *symbol, NameSpace space) {
    MemberKey key = member_key(checker, scope, name, space);
    MapEntry *entry = map_enter(checker->arena, &checker->members, &key, sizeof key);
    const Layout *layout = checker->context.layout;
    entry->value = checker_new(
        checker, Binding, name, symbol, entry->value, ++checker->serial, .space = space,
        .is_hidden = layout && layout->tag == scope->tag && layout->is_hidden && space < SPACE_FRIEND);
    if (scope->kind == SCOPE_NAMESPACE && space == SPACE_ORDINARY)
        vec_push(checker->arena, &checker->outermost, entry->value);
}

void scope_note(Checker *checker, Symbol *symbol) {
    if (checker->context.declared && !checker->context.depth)
        vec_push(checker->arena, checker->context.declared, symbol);
}

void scope_bind(Checker *checker, Name *name, Symbol *symbol, NameSpace space) {
    if (!checker->context.depth) {
        scope_note(checker, symbol);
        scope_bind_in(checker, checker->context.scope, name, symbol, space);
        return;
    }
    void **slot = local_slot(name, space);
    *slot = checker_new(checker, Binding, name, symbol, *slot, ++checker->serial, checker->context.depth,
                        .space = space);
    vec_push(checker->arena, &checker->bindings, *slot);
}

void scope_declare(Checker *checker, Symbol *symbol) {
    if (!symbol->name) return;
    const Symbol *earlier = scope_find_here(checker, symbol->name);
    if (earlier && !report_problem(checker, earlier->problem, symbol->location)) {
        report_error(checker, symbol->location, "'%s' is already declared in this scope", symbol->name->text);
        report_previous(checker, earlier->location);
    }
    scope_bind(checker, symbol->name, symbol, SPACE_ORDINARY);
}

Binding *scope_local(const Checker *checker, const Name *name, NameSpace space) {
    Binding *binding = space == SPACE_TAG ? name->tag : name->binding;
    return binding && binding->serial >= checker->context.visible_from ? binding : NULL;
}

Binding *scope_member(const Checker *checker, const Scope *scope, const Name *name, NameSpace space) {
    MemberKey key = member_key(checker, scope, name, space);
    return map_find(&checker->members, &key, sizeof key);
}

Binding *scope_binding_here(const Checker *checker, const Name *name, NameSpace space) {
    if (!checker->context.depth) return scope_member(checker, checker->context.scope, name, space);
    Binding *binding = scope_local(checker, name, space);
    return binding && binding->depth == checker->context.depth ? binding : NULL;
}

Symbol *scope_find_here(const Checker *checker, const Name *name) {
    const Binding *binding = scope_binding_here(checker, name, SPACE_ORDINARY);
    return binding ? binding->symbol : NULL;
}

Symbol **scope_linked(Checker *checker, Name *name) {
    const Scope *scope = checker->context.scope;
    while (checker->context.depth && scope->kind != SCOPE_NAMESPACE) scope = scope->parent;
    MemberKey key = member_key(checker, scope, name, SPACE_ORDINARY);
    return (Symbol **)&map_enter(checker->arena, &checker->linked, &key, sizeof key)->value;
}

static void name_freeze(Checker *checker, Scope *scope, Name *name, NameSpace space) {
    const Binding *first = scope_local(checker, name, space);
    if (!first || scope_member(checker, scope, name, space)) return;
    bool is_directive = name == checker->directive_name;
    scope->has_directives |= is_directive;
    for (const Binding *binding = first; binding && binding->serial >= checker->context.visible_from &&
                                         (is_directive || binding->depth == first->depth);
         binding = binding->shadowed) {
        binding->symbol->usage.is_used = true;
        scope_bind_in(checker, scope, name, binding->symbol, space);
    }
}

Scope *scope_freeze(Checker *checker, TokenRange range) {
    if (!checker->context.depth) return checker->context.scope;
    Scope *scope = scope_new(checker, SCOPE_LOCALS, checker->context.scope);
    name_freeze(checker, scope, checker->directive_name, SPACE_ORDINARY);
    if (!steps_take(checker, (uint64_t)(range.end - range.first), range.first->location)) return scope;
    for (const Token *token = range.first; token < range.end; token++) {
        if (token->kind != TOKEN_IDENTIFIER) continue;
        name_freeze(checker, scope, token->name, SPACE_ORDINARY);
        name_freeze(checker, scope, token->name, SPACE_TAG);
    }
    return scope;
}

uint32_t scope_horizon(const Checker *checker) {
    return checker->serial < checker->context.visible_until ? checker->serial
                                                            : checker->context.visible_until;
}

Context context_turn(Checker *checker, Scope *scope, uint32_t visible_until) {
    Context outer = checker->context;
    checker->context = (Context){visible_until,
                                 checker->serial + 1,
                                 scope,
                                 .origin = outer.origin,
                                 .trial = outer.trial,
                                 .has_placeholders = outer.has_placeholders,
                                 .checks_names_only = outer.checks_names_only,
                                 .is_unchecked = checker->cuda};
    return outer;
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
