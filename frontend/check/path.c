// From a name as the source spells it, with any qualifiers and template arguments, to what it means.
#include "frontend/check/cxx.h"

const char *path_spell(Checker *checker, const SyntaxPath *path) {
    const char *name = token_text(path->name);
    for (int count = 0; (path = path->qualifier) && count < 8; count++)
        name = arena_format(checker->arena, "%s::%s", token_text(path->name), name);
    return name;
}

// An overload that takes what kcc lacks cannot be the one that is meant, unless no other is.
bool lookup_check(Checker *checker, const Lookup *found, const Token *name) {
    if (!found->symbol) return false;
    if (!found->functions.count && report_problem(checker, found->symbol->problem, name->location))
        return false;
    vec_each (function, &found->functions) {
        const Problem *problem = (*function)->problem;
        if (problem && !problem->is_absence && report_problem(checker, problem, name->location)) return false;
    }
    if (found->symbol->kind == SYMBOL_PACK) {
        report_error(checker, name->location, "'%s' is a pack, so it needs a '...' that expands it",
                     name->name->text);
        return false;
    }
    if (member_is_inaccessible(checker, found)) {
        report_error(checker, name->location, "'%s' is not public", found->symbol->name->text);
        return false;
    }
    if (!found->is_ambiguous) return true;
    report_error(checker, name->location, "'%s' has more than one meaning here; qualify it",
                 found->symbol->name->text);
    report_previous(checker, found->symbol->location);
    return false;
}

// The arguments of a function wait for its call.
static Symbol *arguments_apply(Checker *checker, Symbol *symbol, const SyntaxPath *path) {
    if (!path || !path->has_arguments || symbol_is_callable(symbol)) return symbol;
    if (symbol_template(symbol)) return template_apply(checker, symbol_template(symbol), path);
    if (!symbol->type || !type_is_error(symbol->type))
        report_error(checker, path->name->location, "'%s' is not a template", path->name->name->text);
    return NULL;
}

Lookup path_lookup(Checker *checker, const Token *name, const SyntaxPath *path, Wanted wanted,
                   bool *is_reported) {
    *is_reported = true;
    if (name->kind == TOKEN_DECLTYPE) {
        const Type *type = decltype_check(checker, path->arguments);
        return (Lookup){.symbol = type_is_error(type) ? NULL : symbol_new(checker, SYMBOL_TYPE, NULL, type)};
    }
    Scope *scope = path && path->is_global ? checker->global : NULL;
    if (path && path->qualifier && !(scope = path_scope(checker, path))) return (Lookup){0};
    Lookup found =
        scope ? lookup_member(checker, scope, name->name, wanted) : lookup_name(checker, name->name, wanted);
    if (!found.symbol && scope) report_no_member(checker, path, scope);
    *is_reported = found.symbol || scope;
    if (!lookup_check(checker, &found, name)) return (Lookup){0};
    found.symbol = arguments_apply(checker, found.symbol, path);
    return found;
}

Lookup path_require(Checker *checker, const Token *name, const SyntaxPath *path, Wanted wanted,
                    const char *what) {
    bool is_reported;
    Lookup found = path_lookup(checker, name, path, wanted, &is_reported);
    if (!is_reported) report_undeclared(checker, name, what);
    return found;
}

const Type *path_type(Checker *checker, const Token *name, const SyntaxPath *path) {
    const Symbol *symbol = path_require(checker, name, path, WANT_TYPE, "type").symbol;
    if (!symbol) return BASIC(ERROR);
    if (symbol->kind == SYMBOL_TYPE) return symbol->type;
    return report_type_error(checker, name->location,
                             symbol->kind == SYMBOL_TEMPLATE
                                 ? "'%s' needs its template arguments; kcc does not deduce those of a class"
                                 : "'%s' is not a type",
                             name->name->text);
}

static Scope *qualifier_scope(Checker *checker, const SyntaxPath *path) {
    const SyntaxPath *qualifier = path->qualifier;
    Location location = qualifier->name->location;
    bool is_reported;
    const Symbol *symbol = path_lookup(checker, qualifier->name, qualifier, WANT_TYPE, &is_reported).symbol;
    if (!is_reported) report_no_member(checker, path, NULL);
    if (!symbol) return NULL;
    if (symbol->kind == SYMBOL_NAMESPACE) return symbol->scope;
    const Type *type = symbol->kind == SYMBOL_TYPE ? symbol->type : NULL;
    if (!type)
        report_error(checker, location, "'%s' needs its template arguments", token_text(qualifier->name));
    else if (type_is_enum(type) || (type->kind == TYPE_RECORD && (type_instantiate(checker, type, location) ||
                                                                  type->tag->is_being_defined)))
        return type->tag->scope;
    else if (!type_is_error(type))
        report_error(checker, location, "'%s' has no member '%s', since it is %s", NAME_OF(type),
                     token_text(path->name), type->kind == TYPE_RECORD ? "not defined" : "not a class");
    return NULL;
}

Scope *path_scope(Checker *checker, const SyntaxPath *path) {
    if (!path->qualifier) return checker->global;
    if (!nesting_enter(checker, path->name->location)) return NULL;
    Scope *scope = qualifier_scope(checker, path);
    nesting_leave(checker);
    return scope;
}
