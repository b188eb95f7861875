// The classes of C++: their bases and member declarations.
#include "frontend/check/cxx.h"

Tag *class_here(const Checker *checker) {
    const Scope *scope = checker->context.scope;
    while (scope->kind == SCOPE_TEMPLATE) scope = scope->parent;
    return scope_is_file(checker) ? scope->tag : NULL;
}

// A destructor is never called, so one that would do something makes each object of its class an error.
Name *member_name(Checker *checker, const SyntaxDeclaration *declaration,
                  const SyntaxDeclarator *declarator) {
    const SyntaxPath *path = declarator->path;
    Tag *owner = class_here(checker);
    if (!declaration->specifiers->is_special) return declarator->name->name;
    if (!owner ||
        declaration->specifiers->keywords & (KEYWORD_BIT(TOKEN_STATIC) | KEYWORD_BIT(TOKEN_FRIEND))) {
        report_error(checker, declarator->name->location,
                     "only the objects of a class have constructors and conversion functions");
        return NULL;
    }
    if (!path || !path->is_destructor)
        return path && path->conversion ? checker->conversion_name : checker->constructor_name;
    owner->shares_padding |= !declarator->stand_in;
    owner->has_destructor |= !declarator->stand_in;
    if (declaration_has_statements(declaration)) owner->destructor = declarator->name->location;
    return NULL;
}

void signature_add_object(Checker *checker, Signature *signature, const Tag *owner, unsigned qualifiers) {
    const Type *type =
        type_reference(checker->arena, type_qualified(checker->arena, owner->type, qualifiers));
    vec_push(checker->arena, &signature->parameters, (Parameter){0});
    Parameter *parameters = signature->parameters.items;
    memmove(parameters + 1, parameters, (signature->parameters.count - 1) * sizeof *parameters);
    parameters[0] = (Parameter){.symbol = symbol_new(checker, SYMBOL_VARIABLE, NULL, type)};
    signature->has_object = true;
}

static bool symbol_is_dependent(const Symbol *symbol, const Scope *scope) {
    if (symbol->is_template_parameter || symbol->is_dependent) return true;
    const Tag *tag = symbol->kind == SYMBOL_TYPE ? type_class(symbol->type) : NULL;
    bool is_nested = symbol->kind == SYMBOL_TEMPLATE || (tag && tag->scope->parent == scope);
    while (is_nested && scope && scope->kind != SCOPE_TEMPLATE) scope = scope->parent;
    return is_nested && scope;
}

bool specifiers_are_dependent(Checker *checker, const SyntaxSpecifiers *specifiers) {
    if (!specifiers->name) return false;
    TokenRange range =
        specifiers->path ? specifiers->path->range : (TokenRange){specifiers->name, specifiers->name + 1};
    for (const Token *token = range.first; token < range.end; token++) {
        Lookup found =
            token->kind == TOKEN_IDENTIFIER ? lookup_name(checker, token->name, WANT_ANY) : (Lookup){0};
        if (found.symbol && symbol_is_dependent(found.symbol, found.scope)) return true;
    }
    return false;
}

static void base_add(Checker *checker, Layout *layout, const SyntaxDeclaration *syntax,
                     bool is_private_by_default) {
    const Type *type = type_unqualified(checker->arena, type_name_check(checker, syntax));
    const Token *first = syntax->specifiers->token;
    if (type_is_error(type)) return;
    if (type->kind != TYPE_RECORD || !type_instantiate(checker, type, first->location) ||
        type->tag->keyword == TOKEN_UNION) {
        report_error(checker, first->location, "a base must be a class that is defined, not '%s'",
                     NAME_OF(type));
        return;
    }
    if (type->tag->layout_problem) layout->tag->layout_problem = type->tag->layout_problem;
    layout->is_hidden = first[-1].kind != TOKEN_PUBLIC && (is_private_by_default || first[-1].name);
    layout_add(checker, layout,
               (Member){.type = type,
                        .is_base = true,
                        .is_hidden = layout->is_hidden,
                        .is_dependent = specifiers_are_dependent(checker, syntax->specifiers)},
               NULL, first->location);
    layout->is_hidden = false;
}

static bool declares_data(const SyntaxDeclaration *declaration) {
    const uint64_t others =
        KEYWORD_BIT(TOKEN_TYPEDEF) | KEYWORD_BIT(TOKEN_STATIC) | KEYWORD_BIT(TOKEN_FRIEND);
    if (declaration->kind != DECLARE_NAMES || declaration->templates ||
        declaration->specifiers->keywords & others)
        return false;
    syntax_each (declarator, declaration->declarators)
        if (!declarator->outermost || declarator->outermost->kind != DERIVE_FUNCTION) return true;
    const SyntaxTag *tag = declaration->specifiers->tag;
    return tag && !tag->name && !declaration->declarators;
}

// An error spoils only that member, and the class's objects if it leaves their layout unknown.
static void class_member_check(Checker *checker, Tag *tag, const SyntaxDeclaration *member) {
    if (member->kind == DECLARE_ASSERTION || (declares_data(member) && checker->context.body)) {
        declaration_check(checker, member);
        return;
    }
    const Problem *problem = declaration_hold(checker, member);
    if (!problem || tag->layout_problem || !declares_data(member)) return;
    bool is_laid_out = member->declarators && problem->is_absence;
    syntax_each (declarator, member->declarators) is_laid_out &= declarator_is_pointer(declarator);
    if (!is_laid_out) tag->layout_problem = problem;
}

// Whether it takes just an object of its own class.
static bool function_copies(const Function *function) {
    if (function->is_template || function->symbol->problem) return false;
    const Signature *signature = function->type->signature;
    return signature->has_object && signature->parameters.count >= 2 &&
           signature_least_count(signature) <= 2 &&
           type_matches(type_referred(signature->parameters.items[1].symbol->type), function->owner->type);
}

// A template that takes `T &` or `T &&` fits an object that is not const better than the implicit copy does.
static bool template_may_copy(const Function *function) {
    const SyntaxDeclaration *first =
        function->template ? template_function_parameters(function->template) : NULL;
    const SyntaxDerivation *derivation = first ? first->last->derivations : NULL;
    return derivation && derivation->kind == DERIVE_REFERENCE &&
           !has_keyword(first->specifiers, TOKEN_CONST) && !first->specifiers->path &&
           template_parameter_index(function->template->head, first->specifiers->name) >= 0;
}

// `source` is the parameter's type, or NULL for none.
static void implicit_declare(Checker *checker, Tag *tag, Name *name, const Type *source, NameSpace space) {
    Signature *signature = checker_new(checker, Signature, .has_prototype = true);
    if (source)
        vec_push(checker->arena, &signature->parameters,
                 (Parameter){.symbol = symbol_new(checker, SYMBOL_VARIABLE, NULL, source)});
    signature_add_object(checker, signature, tag, 0);
    Symbol *symbol =
        symbol_new(checker, SYMBOL_FUNCTION, NULL,
                   checker_new(checker, Type, TYPE_FUNCTION, .base = BASIC(VOID), .signature = signature));
    symbol->name = name;
    function_new(checker, symbol)->is_implicit = true;
    scope_bind(checker, name, symbol, space);
}

// The constructors or the assignments that a class has for the device, or for the host.
typedef struct Specials {
    bool exist, any_is_own, any_is_provided; // the last is neither defaulted nor deleted
    bool copies, copy_is_custom;
    bool defaults; // one without parameters is `= default`
} Specials;

static Specials specials_find(Checker *checker, const Tag *tag, const Name *name, NameSpace space) {
    Specials specials = {0};
    for (const Binding *binding = scope_member(checker, tag->scope, name, space); binding;
         binding = binding->shadowed) {
        const Function *function =
            binding->symbol->kind == SYMBOL_FUNCTION ? binding->symbol->function : NULL;
        specials.exist = true;
        if (!function || function->owner != tag) continue;
        specials.any_is_own = true;
        specials.any_is_provided |= function->is_explicit || !(function->is_implicit || function->is_deleted);
        specials.copies |= function_copies(function);
        specials.copy_is_custom |=
            (function_copies(function) && !function->is_implicit) || template_may_copy(function);
        specials.defaults |=
            function->is_implicit && function->type && function->type->signature->parameters.count == 1;
    }
    return specials;
}

// Where a class has constructors or assignments, the implicit ones must compete with them. On the device, the
// implicit copy stands for the host's. Returns the device's.
static Specials specials_finish(Checker *checker, Tag *tag, Name *name) {
    Specials device = specials_find(checker, tag, name, SPACE_ORDINARY),
             host = specials_find(checker, tag, name, SPACE_HOST);
    NameSpace space = device.exist ? SPACE_ORDINARY : SPACE_HOST;
    if (!device.exist && !host.exist) return device;
    const Type *source = type_qualified(checker->arena, tag->type, QUALIFIER_CONST);
    if (!device.copies) implicit_declare(checker, tag, name, type_reference(checker->arena, source), space);
    tag->has_host_special |= host.copies;
    tag->shares_padding |= host.copies;
    if (name != checker->constructor_name) return device;
    if (!device.any_is_own && !host.any_is_own)
        implicit_declare(checker, tag, name, NULL, space);
    else
        tag->has_custom_default |= !device.defaults;
    tag->is_encapsulated |= host.any_is_own;
    return device;
}

static void class_finish(Checker *checker, Tag *tag) {
    Specials constructors = specials_finish(checker, tag, checker->constructor_name);
    Name *assignment = name_of_operator(checker->names, TOKEN_ASSIGN);
    Specials assignments = specials_finish(checker, tag, assignment);
    // The implicit copy moves from an rvalue too, so the implicit move is needed only to beat a template.
    if (!constructors.copies && !assignments.copies && !tag->has_destructor) {
        const Type *source = type_rvalue_reference(checker->arena, tag->type);
        if (constructors.copy_is_custom)
            implicit_declare(checker, tag, checker->constructor_name, source, SPACE_ORDINARY);
        if (assignments.copy_is_custom) implicit_declare(checker, tag, assignment, source, SPACE_ORDINARY);
    }
    tag->has_constructors = constructors.exist;
    tag->needs_construction |= constructors.any_is_provided;
    tag->is_encapsulated |= constructors.any_is_provided;
    tag->has_custom_copy |= constructors.copy_is_custom;
    tag->has_assignments = assignments.exist;
    tag->has_custom_assignment |= assignments.copy_is_custom;
    tag->shares_padding |= assignments.copy_is_custom;
    tag->has_conversions |= scope_member(checker, tag->scope, checker->conversion_name, SPACE_ORDINARY) ||
                            scope_member(checker, tag->scope, checker->conversion_name, SPACE_HOST);
}

// NULL for `friend T;`, which may be another name for any class.
static const Name *friend_name(const SyntaxDeclaration *declaration) {
    const SyntaxTag *tag = declaration->specifiers->tag;
    const Token *name = declaration->last ? declaration->last->name : tag ? tag->name : NULL;
    return name ? name->name : NULL;
}

void class_define(Checker *checker, Layout *layout, const SyntaxTag *syntax) {
    Tag *tag = layout->tag;
    syntax_each (base, syntax->bases) base_add(checker, layout, base, syntax->keyword->kind == TOKEN_CLASS);
    tag->scope->parent = scope_freeze(checker, (TokenRange){syntax->open, syntax->close});
    Context outer = context_turn(checker, tag->scope, checker->context.visible_until);
    checker->context.layout = layout;
    tag->visible_until = scope_horizon(checker);
    if (syntax->name)
        scope_bind(checker, syntax->name->name, symbol_new(checker, SYMBOL_TYPE, syntax->name, tag->type),
                   SPACE_TAG);
    layout->is_hidden = syntax->keyword->kind == TOKEN_CLASS;
    syntax_each (member, syntax->members) {
        if ((member->kind == DECLARE_NAMES || member->kind == DECLARE_FUNCTION) &&
            has_keyword(member->specifiers, TOKEN_FRIEND))
            vec_push(checker->arena, &tag->friends, friend_name(member));
        if (member->kind == DECLARE_ACCESS)
            layout->is_hidden = member->token->kind != TOKEN_PUBLIC;
        else if (!checker->diagnostics->is_closed && member->kind != DECLARE_LEFT_OUT)
            class_member_check(checker, tag, member);
    }
    layout->is_hidden = false;
    syntax_each (member, syntax->members)
        if (member->kind == DECLARE_LEFT_OUT) omission_apply(checker, tag, member->token);
    syntax_each (member, syntax->members)
        if (member->kind == DECLARE_HOST) host_member_hide(checker, tag, member);
    class_finish(checker, tag);
    checker->context = outer;
}
