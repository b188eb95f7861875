// The prototypes of the host's functions. No valid kernel calls one, so code that runs does not see them. But
// an operand that is not evaluated may, and that is how traits get nvcc's answers.
#include "frontend/check/cxx.h"

static Name *host_name(Checker *checker, const Token *mark) {
    if (mark->overloads == TOKEN_OPERATOR) return checker->conversion_name;
    if (mark->overloads) return name_of_operator(checker->names, mark->overloads);
    return mark->name ? mark->name : checker->constructor_name;
}

// NULL unless the parser has read it as a function.
static const SyntaxDeclaration *prototype_find(const SyntaxDeclaration *declaration) {
    const SyntaxDeclaration *prototype = declaration->space.members;
    const SyntaxDeclarator *declarator =
        prototype && prototype->kind == DECLARE_NAMES ? prototype->last : NULL;
    return declarator && declarator->name && declarator->outermost &&
                   declarator->outermost->kind == DERIVE_FUNCTION
               ? prototype
               : NULL;
}

static void prototype_enter(Checker *checker, const SyntaxDeclaration *prototype) {
    const SyntaxDeclarator *declarator = prototype->last;
    if (specifiers_deduce(declarator->result ? declarator->result->specifiers : prototype->specifiers))
        report_error(
            checker, declarator->name->location,
            "the body of a host function is not read, so its result needs a type in place of 'auto'");
    if (prototype->templates) {
        function_template_declare(checker, prototype->templates, prototype);
        return;
    }
    const Type *type = function_type_check(checker, prototype);
    if (type->kind == TYPE_FUNCTION) function_enter(checker, prototype, declarator, type, false, NULL);
}

static Symbol *unread_declare(Checker *checker, const Token *mark) {
    Symbol *symbol = symbol_new(checker, SYMBOL_FUNCTION, mark, NULL);
    symbol->name = host_name(checker, mark);
    function_new(checker, symbol)->is_hosts = true;
    scope_bind_in(checker, checker->context.scope, symbol->name, symbol, SPACE_HOST);
    report_error(checker, mark->location,
                 "this function of the host matters here, but its prototype is not supported");
    return symbol;
}

// Anything may convert to a type that kcc lacks, and it may be another name for a number's type. Then only an
// exact match surely beats it. Device code cannot call the host's, so that matters only where nothing is run.
Conversion host_parameter_rank(Checker *checker, Expression *from, const Parameter *to, Allowed allowed) {
    if (!type_is_error(to->symbol->type)) return conversion_rank(checker, from, to->symbol->type, allowed);
    const SyntaxDerivation *outermost = to->syntax->last->outermost;
    if (outermost && outermost->kind != DERIVE_REFERENCE)
        return (Conversion){.rank = is_null_constant(from) ? RANK_CONVERSION : RANK_NONE};
    bool takes_value =
        !outermost || outermost->token->kind == TOKEN_AND || has_keyword(to->syntax->specifiers, TOKEN_CONST);
    if (takes_value && checker->context.is_unevaluated && type_is_arithmetic(from->type))
        return (Conversion){.rank = RANK_PROMOTION};
    return (Conversion){.rank = takes_value && allowed != ALLOW_STANDARD ? RANK_USER : RANK_NONE};
}

// Such as `pid_t`: the system's headers are not read.
static bool takes_unknown_type(const Function *function) {
    if (!function->type || function->type->kind != TYPE_FUNCTION) return false;
    vec_each (parameter, &function->type->signature->parameters)
        if (type_is_error(parameter->symbol->type)) return true;
    return false;
}

// One that names a type that kcc lacks matters if a call could choose it. One that has another error matters
// only if no other overload fits.
void host_function_declare(Checker *checker, const SyntaxDeclaration *declaration) {
    const SyntaxDeclaration *prototype = prototype_find(declaration);
    Context outer = checker->context;
    Problem problem = {0};
    Symbols declared = {0};
    trial_begin(checker, &problem);
    checker->context.declared = &declared;
    if (prototype) prototype_enter(checker, prototype);
    Symbol *symbol = prototype ? (declared.count ? vec_last(&declared) : NULL)
                               : unread_declare(checker, declaration->token);
    checker->context = outer;
    if (!problem.message || !symbol || symbol->kind != SYMBOL_FUNCTION || !symbol->function->is_hosts) return;
    problem.is_hard =
        !function_lacks_type(symbol->function, &problem) && !takes_unknown_type(symbol->function);
    problem.is_absence = true;
    symbol->problem = arena_copy(checker->arena, &problem, sizeof problem);
}

// Constructors and assignments are never inherited, and a conversion hides only those to its own type.
void host_member_hide(Checker *checker, const Tag *tag, const SyntaxDeclaration *declaration) {
    Token token = {.location = declaration->token->location, .name = host_name(checker, declaration->token)};
    if (token.name != checker->constructor_name && token.name != checker->conversion_name &&
        declaration->token->overloads != TOKEN_ASSIGN &&
        scope_member(checker, tag->scope, token.name, SPACE_HOST) && !scope_find_here(checker, token.name))
        name_spoil(checker, &token,
                   "belongs to the host; device code can use it if it is declared __device__");
}

bool host_member_is_seen(const Checker *checker, const Tag *tag, const Name *name) {
    return checker->context.sees_host && scope_member(checker, tag->scope, name, SPACE_HOST);
}

bool host_constructor_check(Checker *checker, const Type *type, Location location) {
    const Tag *tag = type_class(type);
    if (!tag || tag->has_constructors || checker->context.is_unevaluated || !checker->context.body ||
        !scope_member(checker, tag->scope, checker->constructor_name, SPACE_HOST))
        return true;
    report_error(checker, location, "'%s' has no __device__ constructor", NAME_OF(tag->type));
    return false;
}
