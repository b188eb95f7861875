// Namespaces, their aliases, and `using` (C++17 [basic.namespace]).
#include "frontend/check/cxx.h"

// A directive is a binding like any other, of a name that no source can spell.
static void directive_add(Checker *checker, Scope *used) {
    Symbol *symbol = symbol_new(checker, SYMBOL_NAMESPACE, NULL, NULL);
    symbol->scope = used;
    if (!checker->context.depth) checker->context.scope->has_directives = true;
    scope_bind(checker, checker->directive_name, symbol, SPACE_ORDINARY);
}

// The library's namespaces can be opened again too.
static Scope *namespace_find(Checker *checker, const Token *token) {
    Scope *outer = checker->context.scope;
    Name *name = token ? token->name : checker_word(checker, "unnamed namespace");
    const Binding *binding = scope_member(checker, outer, name, SPACE_ORDINARY);
    if (!binding && outer == checker->global && name_fallback(name))
        binding = scope_member(checker, checker->prelude, name->counterpart, SPACE_ORDINARY);
    if (binding && binding->symbol->kind == SYMBOL_NAMESPACE) return binding->symbol->scope;
    Symbol *symbol = symbol_new(checker, SYMBOL_NAMESPACE, token, NULL);
    symbol->name = name;
    symbol->scope = scope_new(checker, SCOPE_NAMESPACE, outer);
    symbol->scope->name = token ? name : NULL;
    scope_declare(checker, symbol);
    if (!token) directive_add(checker, symbol->scope);
    return symbol->scope;
}

void namespace_check(Checker *checker, const SyntaxDeclaration *declaration) {
    Scope *outer = checker->context.scope, *scope = namespace_find(checker, declaration->space.name);
    uint32_t depth = 0;
    for (const Scope *around = outer; around != checker->prelude && around != checker->global;
         around = around->parent)
        depth++;
    if (depth == LIMIT_TYPE_DEPTH)
        report_limit(checker, declaration->token->location, OVER_LIMIT(TYPE_DEPTH));
    if (declaration->token->kind == TOKEN_INLINE && !scope->is_inline) {
        scope->is_inline = true;
        directive_add(checker, scope);
    }
    checker->context.scope = scope;
    syntax_each (member, declaration->space.members)
        if (!checker->diagnostics->is_closed) declaration_hold(checker, member);
    checker->context.scope = outer;
}

static Scope *target_namespace(Checker *checker, const SyntaxPath *path) {
    bool is_reported;
    const Symbol *symbol = path_lookup(checker, path->name, path, WANT_TYPE, &is_reported).symbol;
    if (!is_reported) report_no_member(checker, path, NULL);
    if (symbol && symbol->kind != SYMBOL_NAMESPACE)
        report_error(checker, path->name->location, "'%s' is not a namespace", path_spell(checker, path));
    return symbol && symbol->kind == SYMBOL_NAMESPACE ? symbol->scope : NULL;
}

// What a namespace that kcc lacks would declare is reported where it is used.
static void directive_check(Checker *checker, const SyntaxPath *path) {
    Problem *outer = trial_begin(checker, &(Problem){0});
    Scope *used = target_namespace(checker, path);
    trial_end(checker, outer);
    if (used) directive_add(checker, used);
}

static void alias_check(Checker *checker, const SyntaxDeclaration *declaration) {
    Symbol *symbol = symbol_new(checker, SYMBOL_NAMESPACE, declaration->space.name, NULL);
    symbol->scope = target_namespace(checker, declaration->space.target);
    if (!symbol->scope) *symbol = *symbol_new(checker, SYMBOL_TYPE, declaration->space.name, BASIC(ERROR));
    scope_bind(checker, symbol->name, symbol, SPACE_ORDINARY);
}

// A member function hides the one with the same parameters that `using` brings from a base. Overload
// resolution sees to that, by preferring the nearer class.
static void symbols_import(Checker *checker, Name *name, const Lookup *found) {
    Symbols *declared = checker->context.declared;
    checker->context.declared = NULL;
    if (!found->functions.count) scope_bind(checker, name, found->symbol, SPACE_ORDINARY);
    vec_each (function, &found->functions)
        if (name != checker->constructor_name || !(*function)->function->is_implicit)
            scope_bind(checker, name, *function, SPACE_ORDINARY);
    checker->context.declared = declared;
}

// What only the host has stays the host's, since the name may have a meaning on the device too.
static void declaration_import(Checker *checker, const SyntaxPath *path) {
    Name *name = path->name->name;
    Scope *scope = path_scope(checker, path);
    if (!scope) {
        scope_bind(checker, name, symbol_new(checker, SYMBOL_TYPE, path->name, BASIC(ERROR)), SPACE_ORDINARY);
        return;
    }
    if (scope->tag && path->qualifier->name->name == name && checker->context.layout) {
        name = checker->constructor_name;
        checker->context.layout->tag->is_encapsulated = true;
    }
    Lookup found = lookup_member(checker, scope, name, WANT_ANY);
    const Binding *hosts =
        scope_is_file(checker)
            ? scope_member(checker, found.scope && name != checker->constructor_name ? found.scope : scope,
                           name, SPACE_HOST)
            : NULL;
    if (found.symbol && (found.functions.count || !hosts)) symbols_import(checker, name, &found);
    for (; hosts; hosts = hosts->shadowed)
        if (!hosts->symbol->function->is_implicit)
            scope_bind_in(checker, checker->context.scope, name, hosts->symbol, SPACE_HOST);
}

void using_check(Checker *checker, const SyntaxDeclaration *declaration) {
    if (declaration->kind == DECLARE_DIRECTIVE)
        directive_check(checker, declaration->space.target);
    else if (declaration->kind == DECLARE_NAMESPACE_ALIAS)
        alias_check(checker, declaration);
    else
        declaration_import(checker, declaration->space.target);
}
