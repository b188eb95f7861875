// Declarations: sorts out what each declarator declares, and handles typedefs and static assertions.
#include "frontend/check/checker.h"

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

static void broken_check(Checker *checker, const SyntaxDeclaration *declaration) {
    for (const Token *token = declaration->token; token < declaration->end; token++)
        if (token->kind == TOKEN_IDENTIFIER) report_suppress(checker, token->name);
    if (checker->context.body) checker->context.body->is_broken = true;
}

static void typedef_declare(Checker *checker, const SyntaxDeclaration *declaration,
                            const SyntaxDeclarator *declarator, const Type *type) {
    Attributes attributes = attributes_gather(checker, declaration, declarator, ON_TYPE);
    if (declarator->initializer)
        report_error(checker, declarator->initializer->token->location, "a typedef takes no initializer");
    if (!declarator->derivations && declaration->specifiers->tag && !type_is_error(type) &&
        !type->tag->typedef_name)
        type->tag->typedef_name = declarator->name->name->text;
    if (attributes.alignment) {
        Type *aligned = type_copy(checker->arena, type);
        aligned->alignment = attributes.alignment;
        type = aligned;
    }
    const Symbol *earlier = scope_find_here(checker, declarator->name->name);
    if (!earlier || earlier->kind != SYMBOL_TYPE || !type_is_compatible(earlier->type, type))
        scope_declare(checker, symbol_new(checker, SYMBOL_TYPE, declarator->name, type));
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
    bool is_typedef = has_keyword(declaration->specifiers, TOKEN_TYPEDEF);
    bool is_function = declarator->outermost && declarator->outermost->kind == DERIVE_FUNCTION;
    if (!base && (is_typedef || is_function)) base = specifiers_type(checker, declaration->specifiers);
    const Type *type = base ? declarator_check(checker, base, declaration, declarator) : NULL;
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
        function_enter(checker, declaration, declarator, type, false);
    else
        variable_declare(checker, declaration, declarator, type);
}

void declaration_check(Checker *checker, const SyntaxDeclaration *declaration) {
    if (declaration->kind == DECLARE_ASSERTION) {
        assertion_check(checker, declaration);
    } else if (declaration->kind == DECLARE_BROKEN) {
        broken_check(checker, declaration);
    } else if (template_is_declared(declaration)) {
        template_declare(checker, declaration);
    } else {
        storage_check(checker, declaration->specifiers);
        const Type *base = specifiers_check(checker, declaration->specifiers, !declaration->declarators);
        if (!declaration->declarators)
            attributes_add(checker, &(Attributes){0}, declaration->attributes, ON_TYPE);
        syntax_each (declarator, declaration->declarators)
            declarator_declare(checker, declaration, declarator, base);
    }
}
