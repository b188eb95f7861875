// Declarations: sorts out what each declarator declares, and handles typedefs and static assertions.
#include "frontend/check/cxx.h"

static void assertion_check(Checker *checker, const SyntaxDeclaration *declaration) {
    const Expression *condition =
        constant_check(checker, declaration->assertion.condition, "a static assertion");
    StringLiteral message = {.bytes = ""};
    if (declaration->assertion.message && !string_check(checker, declaration->assertion.message, &message))
        return;
    if (condition && !condition->integer)
        report_error(checker, declaration->token->location, "static assertion failed%s%s",
                     *message.bytes ? ": " : "", message.bytes);
}

// In C++ the error is the problem of the names that the declaration would have declared.
static void broken_check(Checker *checker, const SyntaxDeclaration *declaration) {
    const char *message = declaration->broken.message;
    if (message) report_error(checker, declaration->broken.location, "%s", message);
    for (const Token *token = declaration->token; token < declaration->broken.end; token++) {
        if (token->kind == TOKEN_IDENTIFIER) report_suppress(checker, token->name);
        if (token->flags & TOKEN_IS_DECLARED && scope_is_file(checker))
            scope_bind(checker, token->name, symbol_new(checker, SYMBOL_VARIABLE, token, BASIC(ERROR)),
                       SPACE_ORDINARY);
    }
    if (checker->context.body) checker->context.body->is_broken = true;
}

static void typedef_declare(Checker *checker, const SyntaxDeclaration *declaration,
                            const SyntaxDeclarator *declarator, const Type *type) {
    Attributes attributes = attributes_gather(checker, declaration, declarator, ON_TYPE);
    if (declarator->initializer)
        report_error(checker, declarator->initializer->token->location, "a typedef takes no initializer");
    if (!declarator->derivations && declaration->specifiers->tag && !type_is_error(type) && type->tag &&
        !type->tag->typedef_name)
        type->tag->typedef_name = declarator->name->name->text;
    if (attributes.alignment) {
        Type *aligned = type_copy(checker->arena, type);
        aligned->alignment = attributes.alignment;
        type = aligned;
    }
    const Symbol *earlier = scope_find_here(checker, declarator->name->name);
    if (earlier && earlier->kind == SYMBOL_TYPE && type_is_compatible(earlier->type, type)) return;
    Symbol *symbol = symbol_new(checker, SYMBOL_TYPE, declarator->name, type);
    symbol->is_dependent = checker->context.origin && type->kind == TYPE_RECORD &&
                           specifiers_are_dependent(checker, declaration->specifiers);
    scope_declare(checker, symbol);
}

static void storage_check(Checker *checker, const SyntaxSpecifiers *specifiers) {
    uint64_t classes = KEYWORD_BIT(TOKEN_TYPEDEF) | KEYWORD_BIT(TOKEN_EXTERN) | KEYWORD_BIT(TOKEN_STATIC) |
                       KEYWORD_BIT(TOKEN_REGISTER);
    if (__builtin_popcountll(specifiers->keywords & classes) > 1)
        report_error(checker, specifiers->token->location,
                     "a declaration has at most one of typedef, extern, static and register");
    if (has_keyword(specifiers, TOKEN_THREAD_LOCAL))
        report_error(checker, specifiers->token->location,
                     "_Thread_local is not supported; each thread has its own local variables");
}

static void declarator_declare(Checker *checker, const SyntaxDeclaration *declaration,
                               const SyntaxDeclarator *declarator, const Type *base) {
    const SyntaxSpecifiers *specifiers = declaration->specifiers;
    bool is_typedef = has_keyword(specifiers, TOKEN_TYPEDEF);
    bool is_function = declarator->outermost && declarator->outermost->kind == DERIVE_FUNCTION;
    bool is_field = checker->context.layout && scope_is_file(checker) && !is_typedef && !is_function &&
                    !has_keyword(specifiers, TOKEN_STATIC);
    if (!base && (is_typedef || is_field || (is_function && !checker->cuda)))
        base = specifiers_type(checker, specifiers);
    const Type *type = base || is_function ? declarator_check(checker, base, declaration, declarator) : NULL;
    if (is_field) {
        layout_add_field(checker, checker->context.layout, declaration, declarator, type);
        return;
    }
    if (!declarator->name) {
        report_error(checker, declaration->token->location, "this declaration has no name");
        return;
    }
    bool has_extents = extents_flush(checker, declarator->name->location);
    Body *body = checker->context.body;
    if (body && type && (has_extents || type->is_variable || type->is_reference))
        protected_scope_open(checker, declarator->name);
    if (declaration->kind == DECLARE_FUNCTION && (!is_function || is_typedef))
        report_error(checker, declarator->name->location,
                     "'%s' has a body, but is not declared as a function", declarator->name->name->text);
    else if (type && is_typedef)
        typedef_declare(checker, declaration, declarator, type);
    else if (type && type->kind == TYPE_FUNCTION)
        function_enter(checker, declaration, declarator, type, false, NULL);
    else
        variable_declare(checker, declaration, declarator, type);
}

static void anonymous_declare(Checker *checker, const SyntaxDeclaration *declaration, const Type *type) {
    Location location = declaration->token->location;
    if (!checker->cuda || !type || type->kind != TYPE_RECORD || type->tag->name ||
        !declaration->specifiers->tag)
        return;
    if (checker->context.layout && scope_is_file(checker))
        layout_add(checker, checker->context.layout, (Member){.type = type}, NULL, location);
    else if (type->tag->keyword == TOKEN_UNION && checker->context.body)
        anonymous_union_declare(checker, declaration, type);
}

void declarators_check(Checker *checker, const SyntaxDeclaration *declaration) {
    storage_check(checker, declaration->specifiers);
    const Type *base = specifiers_check(checker, declaration->specifiers, !declaration->declarators);
    if (!declaration->declarators) {
        attributes_add(checker, &(Attributes){0}, declaration->attributes, ON_TYPE);
        anonymous_declare(checker, declaration, base);
    }
    syntax_each (declarator, declaration->declarators)
        declarator_declare(checker, declaration, declarator, base);
}

static bool is_qualified(const SyntaxDeclaration *declaration) {
    const SyntaxPath *path = declaration_path(declaration);
    return path && (path->qualifier || path->is_global ||
                    (path->has_arguments && !declaration->specifiers->is_special));
}

void declaration_check(Checker *checker, const SyntaxDeclaration *declaration) {
    switch (declaration->kind) {
    case DECLARE_ASSERTION: assertion_check(checker, declaration); return;
    case DECLARE_BROKEN: broken_check(checker, declaration); return;
    case DECLARE_REQUEST: vec_push(checker->arena, &checker->requests, declaration); return;
    case DECLARE_HOST: host_function_declare(checker, declaration); return;
    case DECLARE_LEFT_OUT: omission_apply(checker, NULL, declaration->token); return;
    case DECLARE_NAMESPACE_ALIAS:
    case DECLARE_USING:
    case DECLARE_DIRECTIVE: using_check(checker, declaration); return;
    default: break;
    }
    // Only a friend that is defined in its class adds anything.
    if (has_keyword(declaration->specifiers, TOKEN_FRIEND) && declaration->kind != DECLARE_FUNCTION) return;
    if (declaration->templates || is_qualified(declaration))
        template_declaration_check(checker, declaration);
    else if (generic_is_declared(declaration))
        generic_declare(checker, declaration);
    else
        declarators_check(checker, declaration);
}

// An error that spoils no name would go unseen, so it is shown at once if it could change a kernel.
const Problem *declaration_hold(Checker *checker, const SyntaxDeclaration *declaration) {
    if (declaration->kind == DECLARE_NAMESPACE) {
        namespace_check(checker, declaration);
        return NULL;
    }
    Problem problem = {0}, *outer = trial_begin(checker, &problem);
    Symbols declared = {0}, *outer_declared = checker->context.declared;
    checker->context.declared = &declared;
    declaration_check(checker, declaration);
    checker->context.declared = outer_declared;
    if (trial_end(checker, outer) || !problem.message) return NULL;
    const Problem *kept = problem_keep(checker, &problem);
    vec_each (symbol, &declared) {
        (*symbol)->problem = kept;
        const Type *type = (*symbol)->type;
        if ((*symbol)->kind == SYMBOL_TYPE && type->kind == TYPE_RECORD && declaration->specifiers &&
            declaration->specifiers->tag && declaration->specifiers->tag->open)
            type->tag->problem = kept;
    }
    bool matters = (declaration->kind == DECLARE_BROKEN || declaration->templates ||
                    (checker->context.layout && declaration->kind == DECLARE_FUNCTION)) &&
                   !(declaration->token->flags & TOKEN_MAY_BE_HOSTS);
    if (!declared.count && matters && !problem.is_absence) report_problem(checker, &problem, 0);
    return kept;
}
