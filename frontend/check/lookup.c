// Name lookup (C++17 [basic.lookup]), of which C needs only blocks, the file and the prelude. A user's name
// that the file lacks falls back to its built-in counterpart. In C++ the user's overloads join the built-in
// ones.
#include "frontend/check/cxx.h"

#include <fnmatch.h>

typedef Vec(Scope *) Scopes;

typedef struct Search {
    Checker *checker;
    Name *name;
    Wanted wanted;
    uint32_t visible_until;
    Lookup found;
} Search;

static bool symbol_is_users(const Symbol *symbol) { return !symbol->name || !symbol->name->is_built_in; }

static bool symbols_agree(const Symbol *a, const Symbol *b) {
    if (a->kind != b->kind) return false;
    return a == b || (a->kind == SYMBOL_TYPE && type_is_compatible(a->type, b->type)) ||
           (a->kind == SYMBOL_NAMESPACE && a->scope == b->scope);
}

// The library declares its names whether or not their headers were included, so it gives way to the user's.
static void symbol_add(Search *search, Symbol *symbol, Scope *scope) {
    Lookup *found = &search->found;
    bool overloads = found->symbol && symbol_is_callable(symbol) && symbol_is_callable(found->symbol);
    if (found->symbol && !overloads) {
        bool is_users = symbol_is_users(symbol);
        if (is_users && symbol_is_users(found->symbol))
            found->is_ambiguous |= !symbols_agree(symbol, found->symbol);
        if (!is_users || symbol_is_users(found->symbol)) return;
        *found = (Lookup){0};
    }
    if (!found->symbol) *found = (Lookup){symbol, .scope = scope};
    if (symbol_is_callable(symbol)) vec_push(search->checker->arena, &found->functions, symbol);
}

static bool is_wanted(const Search *search, const Symbol *symbol) {
    return search->wanted != WANT_TYPE || symbol->kind == SYMBOL_TYPE || symbol->kind == SYMBOL_NAMESPACE ||
           symbol->kind == SYMBOL_TEMPLATE || symbol->kind == SYMBOL_PACK || symbol->problem;
}

// Takes what one scope has: its latest binding, or all its overloads. Returns whether there was any.
static bool bindings_take(Search *search, const Binding *binding, Scope *scope) {
    bool is_taken = false;
    for (; binding; binding = binding->shadowed) {
        Symbol *symbol = binding->symbol;
        if ((scope->kind == SCOPE_NAMESPACE && binding->serial > search->visible_until) ||
            !is_wanted(search, symbol))
            continue;
        if (is_taken && !symbol_is_callable(symbol) && symbol->problem) search->found = (Lookup){0};
        symbol_add(search, symbol, scope);
        search->found.is_public |= !binding->is_hidden;
        is_taken = true;
        if (!symbol_is_callable(symbol)) break;
    }
    return is_taken;
}

static bool hosts_take(Search *search, Scope *scope, const Name *name, NameSpace space) {
    return search->checker->context.sees_host && search->wanted != WANT_TAG && search->wanted != WANT_TYPE &&
           bindings_take(search, scope_member(search->checker, scope, name, space), scope);
}

// In C++ the name of a class needs no `struct`, unless something else has that name too.
static bool scope_take(Search *search, Scope *scope, const Name *name) {
    const Checker *checker = search->checker;
    const Binding *first =
        search->wanted == WANT_TAG ? NULL : scope_member(checker, scope, name, SPACE_ORDINARY);
    if (hosts_take(search, scope, name, SPACE_HOST)) {
        if (first && symbol_is_callable(first->symbol)) bindings_take(search, first, scope);
        return true;
    }
    if (bindings_take(search, first, scope)) return true;
    return (search->wanted == WANT_TAG || checker->cuda) &&
           bindings_take(search, scope_member(checker, scope, name, SPACE_TAG), scope);
}

static bool locals_take(Search *search) {
    const Checker *checker = search->checker;
    const Binding *tag =
        search->wanted == WANT_TAG || checker->cuda ? scope_local(checker, search->name, SPACE_TAG) : NULL;
    const Binding *first =
        search->wanted == WANT_TAG ? NULL : scope_local(checker, search->name, SPACE_ORDINARY);
    while (first && !is_wanted(search, first->symbol))
        first = first->shadowed && first->shadowed->serial >= checker->context.visible_from ? first->shadowed
                                                                                            : NULL;
    if (tag && (!first || first->depth < tag->depth)) first = tag;
    if (!first) return false;
    const Binding *binding = first;
    do symbol_add(search, binding->symbol, NULL);
    while (symbol_is_callable(binding->symbol) && (binding = binding->shadowed) &&
           binding->depth == first->depth && binding->serial >= checker->context.visible_from);
    return true;
}

bool name_is_foreign(const Checker *checker, const Name *name) {
    static const char pattern[] =
        "@(clamp|len|global@(Idx|Dim)|@(clock|sleep)_ns|@(half|bfloat16)_@(to|from)_float|"
        "@(atomic|warp|sync|fast|memory)_*)";
    return checker->cuda && fnmatch(pattern, name->text, FNM_EXTMATCH) == 0;
}

static bool search_goes_on(const Search *search) {
    const Symbol *symbol = search->found.symbol;
    return !symbol || (search->checker->cuda && symbol_is_callable(symbol) &&
                       !name_is_foreign(search->checker, search->name));
}

static Symbol *builtin_remembered(Checker *checker, Name *name) {
    static char none;
    void *known = map_find_pointer(&checker->builtins, name);
    if (!known) {
        Symbol *symbol = builtin_find(checker, name);
        map_enter_pointer(checker->arena, &checker->builtins, name)->value = known =
            symbol ? (void *)symbol : &none;
    }
    return known == &none ? NULL : known;
}

// The prelude, and then the names that need no declaration.
static void library_take(Search *search) {
    Checker *checker = search->checker;
    if (search->name->flags & (NAME_OF_HOST | NAME_AFTER_MISSING) && name_is_foreign(checker, search->name))
        return;
    Name *name = name_built_in(checker->names, search->name);
    scope_take(search, checker->prelude, name);
    if (search->wanted == WANT_TAG || search->wanted == WANT_TYPE || !search_goes_on(search)) return;
    Symbol *builtin = builtin_remembered(checker, name);
    if (builtin && (!search->found.symbol || symbol_is_callable(builtin)))
        symbol_add(search, builtin, checker->prelude);
}

// kcc's headers are part of the file, with built-in names.
static void built_in_take(Search *search) {
    if (search_goes_on(search) && name_fallback(search->name))
        scope_take(search, search->checker->global, search->name->counterpart);
    if (search_goes_on(search)) library_take(search);
}

static void class_take(Search *search, Scope *scope, bool is_qualified) {
    if (scope_take(search, scope, search->name) || !steps_take(search->checker, 1, scope->tag->location))
        return;
    vec_each (member, &scope->tag->members) {
        if (!member->is_base) break;
        if (is_qualified || !member->is_dependent) class_take(search, member->type->tag->scope, is_qualified);
    }
}

// Adds the namespaces that these directives name, and those that they use in turn.
static void directives_follow(Search *search, const Binding *binding, const Scope *around, Scopes *used) {
    Checker *checker = search->checker;
    for (; binding && (around || binding->serial >= checker->context.visible_from);
         binding = binding->shadowed) {
        Scope *scope = binding->symbol->scope;
        if ((around && around->kind == SCOPE_NAMESPACE && binding->serial > search->visible_until) ||
            scope->visit == checker->search_count)
            continue;
        scope->visit = checker->search_count;
        vec_push(checker->arena, used, scope);
    }
}

static void directives_gather(Search *search, const Scope *scope, Scopes *used) {
    Checker *checker = search->checker;
    uint32_t i = used->count;
    directives_follow(search,
                      scope ? scope_member(checker, scope, checker->directive_name, SPACE_ORDINARY)
                            : checker->directive_name->binding,
                      scope, used);
    for (; i < used->count; i++)
        if (used->items[i]->has_directives)
            directives_follow(search,
                              scope_member(checker, used->items[i], checker->directive_name, SPACE_ORDINARY),
                              used->items[i], used);
}

static bool scope_encloses(const Checker *checker, const Scope *outer, const Scope *inner) {
    while (inner && inner != outer) inner = inner->parent;
    return inner || outer == checker->global;
}

// The members of a namespace that is used count as those of the nearest that holds both it and the directive.
Lookup lookup_name(Checker *checker, Name *name, Wanted wanted) {
    Search search = {checker, name, wanted, .visible_until = checker->context.visible_until};
    if (locals_take(&search)) return search.found;
    Scopes used = {0};
    checker->search_count++;
    if (checker->directive_name->binding) directives_gather(&search, NULL, &used);
    for (Scope *scope = checker->context.scope; !search.found.symbol; scope = scope->parent) {
        if (scope == checker->prelude && checker->cuda && !name->is_built_in &&
            checker->context.scope != scope)
            scope = checker->global; // the source has opened one of the library's namespaces
        if (scope == checker->prelude) {
            library_take(&search);
            break;
        }
        if (scope->kind == SCOPE_CLASS) {
            if (wanted != WANT_OPERATOR) class_take(&search, scope, false);
            continue;
        }
        scope_take(&search, scope, name);
        if (scope->has_directives && !(name->is_built_in && scope == checker->global))
            directives_gather(&search, scope, &used);
        for (uint32_t i = 0; scope->kind == SCOPE_NAMESPACE && i < used.count; i++)
            if (used.items[i] != scope && scope_encloses(checker, scope, used.items[i]))
                scope_take(&search, used.items[i], name);
        if (scope != checker->global) continue;
        built_in_take(&search);
        break;
    }
    return search.found;
}

// Takes from a namespace and from those inline in it, and lists the others that these use.
static bool inline_set_take(Search *search, Scope *scope, Scopes *used, uint32_t depth) {
    Checker *checker = search->checker;
    if (scope->visit == checker->search_count || depth > LIMIT_TYPE_DEPTH) return false;
    scope->visit = checker->search_count;
    bool is_taken = scope_take(search, scope, search->name);
    if (!scope->has_directives) return is_taken;
    for (const Binding *directive = scope_member(checker, scope, checker->directive_name, SPACE_ORDINARY);
         directive; directive = directive->shadowed) {
        Scope *other = directive->symbol->scope;
        if (directive->serial > search->visible_until) continue;
        if (other->is_inline && other->parent == scope)
            is_taken |= inline_set_take(search, other, used, depth + 1);
        else if (used)
            vec_push(checker->arena, used, other);
    }
    return is_taken;
}

// A namespace that is used is searched only if the one that uses it has nothing (C++17 [namespace.qual]).
static void namespace_take(Search *search, Scope *scope) {
    for (Scopes used = {0}; scope; scope = used.count ? vec_pop(&used) : NULL) {
        uint32_t count = used.count;
        if (inline_set_take(search, scope, &used, 0)) used.count = count;
    }
}

// C's library is in `std` too.
Lookup lookup_member(Checker *checker, Scope *scope, Name *name, Wanted wanted) {
    Search search = {checker, name, wanted, .visible_until = checker->context.visible_until};
    checker->search_count++;
    if (scope->kind == SCOPE_CLASS) {
        class_take(&search, scope, true);
        search.found.qualifier = scope->tag;
        return search.found;
    }
    namespace_take(&search, scope);
    bool is_std = scope->name && scope->name->is_built_in && strcmp(scope->name->text, "std") == 0;
    if (scope == checker->global)
        built_in_take(&search);
    else if (is_std && search_goes_on(&search) &&
             (!search.found.symbol || symbol_is_users(search.found.symbol)))
        library_take(&search);
    return search.found;
}

static void associated_take(Search *search, const Type *type, uint32_t depth) {
    Checker *checker = search->checker;
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) type = type->base;
    const Tag *tag = type->kind == TYPE_RECORD || type_is_integer(type) ? type->tag : NULL;
    if ((!tag && !type_is_float16(type)) || depth > LIMIT_TYPE_DEPTH) return;
    Scope *scope = tag ? tag->scope : checker->prelude;
    if (tag && scope->visit == checker->search_count) return;
    if (tag) scope->visit = checker->search_count;
    for (; scope->kind != SCOPE_NAMESPACE; scope = scope->parent) {
        if (scope->kind != SCOPE_CLASS) continue;
        bindings_take(search, scope_member(checker, scope, search->name, SPACE_FRIEND), scope);
        hosts_take(search, scope, search->name, SPACE_HOST_FRIEND);
    }
    while (scope->is_inline) scope = scope->parent;
    inline_set_take(search, scope == checker->prelude ? checker->global : scope, NULL, 0);
    if (!tag) return;
    vec_each (member, &tag->members)
        if (member->is_base) associated_take(search, member->type, depth + 1);
    TemplateArguments arguments = template_arguments_flatten(checker, &tag->arguments);
    vec_each (argument, &arguments)
        if (argument->type) associated_take(search, argument->type, depth + 1);
}

// In an instance, this finds even what is declared after the template (C++17 [temp.dep.candidate]).
void lookup_by_arguments(Checker *checker, Lookup *found, Name *name, const CallSite *site) {
    const Origin *origin = checker->context.origin;
    for (uint32_t i = 0; i <= site->arguments.count; i++) {
        const Expression *argument = i                         ? site->arguments.items[i - 1]
                                     : site->object_is_operand ? site->object
                                                               : NULL;
        if (!argument) continue;
        if (argument->type->kind == TYPE_RECORD) type_complete(checker, argument->type, site->location);
        Search search = {checker, name, WANT_ANY,
                         .visible_until =
                             origin && origin->is_instance ? UINT32_MAX : checker->context.visible_until};
        checker->search_count++;
        associated_take(&search, argument->type, 0);
        uint32_t count = found->functions.count;
        vec_each (function, &search.found.functions) {
            uint32_t j = 0;
            while (j < count && found->functions.items[j] != *function) j++;
            if (j == count) vec_push(checker->arena, &found->functions, *function);
        }
        steps_take(checker, (uint64_t)count * search.found.functions.count / 64, site->location);
    }
    if (!found->symbol && found->functions.count) found->symbol = found->functions.items[0];
}

const Type *lookup_type(Checker *checker, Name *name) {
    const Symbol *symbol = lookup_name(checker, name, WANT_TYPE).symbol;
    return symbol && symbol->kind == SYMBOL_TYPE ? symbol->type : NULL;
}
