// Declaring functions, and matching each declaration with the earlier ones.
#include "frontend/check/cxx.h"

static bool may_overload(Checker *checker, Location location) {
    return checker->cuda || source_is_built_in(checker->diagnostics->sources, location);
}

// A prototype such as `int printf(const char *, ...);` only repeats what is built in.
static bool repeats_built_in(Checker *checker, Name *name) {
    const Scope *scope = checker->context.scope;
    if ((scope != checker->global && scope_is_file(checker)) || set_has(&checker->defined, name))
        return false;
    const Symbol *symbol = lookup_name(checker, name, WANT_ANY).symbol;
    return symbol && symbol->name && symbol->name->is_built_in &&
           (symbol->kind == SYMBOL_FUNCTION || symbol_is_built_in(symbol)) && !name_is_foreign(checker, name);
}

Function *function_new(Checker *checker, Symbol *symbol) {
    Tag *owner = class_here(checker);
    const Sources *sources = checker->diagnostics->sources;
    const SourceFile *file =
        symbol->location ? source_file(sources, source_spelling(sources, symbol->location)) : NULL;
    const char *name = symbol->name == checker->constructor_name ? owner->name : symbol->name->text;
    symbol->function =
        checker_new(checker, Function, symbol, symbol->type, .scope = checker->context.scope, .owner = owner,
                    .name = owner && owner->name
                                ? arena_format(checker->arena, "%s::%s",
                                               owner->typedef_name ? owner->typedef_name : owner->name, name)
                                : symbol->name->text,
                    .is_built_in = file && file->built_in, .is_toolkits = file && file->is_system);
    symbol->function->origin.is_instance = checker->context.origin && checker->context.origin->is_instance;
    vec_push(checker->arena, &checker->functions, symbol->function);
    return symbol->function;
}

// Conversion functions differ in their results, and a template of C++ in its pattern. One that has an error
// may be any overload, so it is taken for a new one.
static bool is_other_overload(Checker *checker, const Symbol *earlier, const Type *type, Template *template) {
    const Function *function = earlier->function;
    const Problem *trial = checker->context.trial;
    if (earlier->problem || (trial && trial->message) || !function->template != !template) return true;
    if (template)
        return !function_templates_match(checker, function->template, template,
                                         function->template->scope == template->scope);
    return !signature_matches(earlier->type->signature, type->signature) ||
           (earlier->name == checker->conversion_name && !type_matches(earlier->type->base, type->base));
}

static Function *function_find(Checker *checker, const Symbol *symbol, bool is_generic, Template *template) {
    bool overloads = may_overload(checker, symbol->location);
    uint32_t count = 0;
    for (Symbol *earlier = *scope_linked(checker, symbol->name); earlier; earlier = earlier->next_overload) {
        bool is_function = earlier->kind == SYMBOL_FUNCTION;
        if (is_function && overloads && is_other_overload(checker, earlier, symbol->type, template)) {
            if (++count == LIMIT_OVERLOADS) report_limit(checker, symbol->location, OVER_LIMIT(OVERLOADS));
            continue;
        }
        if (is_function && (template || (earlier->function->is_template == is_generic &&
                                         type_matches(earlier->type, symbol->type))))
            return earlier->function;
        if (symbol->type && earlier->type)
            report_error(checker, symbol->location, "'%s' is declared as '%s', but was '%s'",
                         symbol->name->text, NAME_OF(symbol->type), NAME_OF(earlier->type));
        report_previous(checker, earlier->location);
        break;
    }
    return NULL;
}

static void function_bind(Checker *checker, Symbol *symbol, bool is_new, NameSpace space) {
    const Binding *first = scope_binding_here(checker, symbol->name, space);
    for (const Binding *binding = first; !is_new && binding && binding->depth == first->depth;
         binding = binding->shadowed)
        if (binding->symbol == symbol) return;
    if (space != SPACE_ORDINARY ||
        (first && (first->symbol->problem || symbol_is_callable(first->symbol) || symbol->next_overload)))
        scope_bind(checker, symbol->name, symbol, space);
    else
        scope_declare(checker, symbol);
}

static void attributes_apply(Checker *checker, Function *function, const SyntaxDeclaration *declaration,
                             const SyntaxDeclarator *declarator) {
    Attributes attributes = attributes_gather(checker, declaration, declarator, ON_FUNCTION);
    const SyntaxAttribute *const *found = attributes.found;
    bool is_kernel = found[ATTRIBUTE_KERNEL] || found[ATTRIBUTE_CUDA_GLOBAL];
    if (function->is_kernel && !checker->cuda && !found[ATTRIBUTE_KERNEL])
        report_error(checker, declarator->name->location, "each declaration of a kernel needs [kernel]");
    if (is_kernel && !function->is_kernel && function->definition)
        report_error(checker, declarator->name->location, "'%s' is already defined as a helper",
                     declarator->name->name->text);
    else
        function->is_kernel |= is_kernel;
    function->is_unchecked |= found[ATTRIBUTE_UNCHECKED] != NULL;
    function->is_explicit |= has_keyword(declaration->specifiers, TOKEN_EXPLICIT);
    function->is_constexpr |= has_keyword(declaration->specifiers, TOKEN_CONSTEXPR);
    function->is_deleted |= declarator->stand_in && declarator->stand_in->kind == TOKEN_DELETE;
    function->is_implicit |= declarator->stand_in && declarator->stand_in->kind == TOKEN_DEFAULT;
    function->never_returns |= has_keyword(declaration->specifiers, TOKEN_NORETURN);
    if (found[ATTRIBUTE_ALWAYS_INLINE]) function->inlining = IR_INLINE_ALWAYS;
    if (found[ATTRIBUTE_NOINLINE]) function->inlining = IR_INLINE_NEVER;
    if (found[ATTRIBUTE_BLOCK]) function->block = found[ATTRIBUTE_BLOCK];
    if (found[ATTRIBUTE_RESIDENT]) function->resident = found[ATTRIBUTE_RESIDENT];
    for (int i = 0; i < BOUND_COUNT; i++)
        if (attributes.bounds[i]) function->bounds[i] = attributes.bounds[i];
    if (found[ATTRIBUTE_MAX_REGISTERS]) function->register_limit = found[ATTRIBUTE_MAX_REGISTERS];
    if (found[ATTRIBUTE_BLOCK] && !function->is_kernel)
        report_error(checker, function->block->token->location, "only a kernel has a block size");
}

// The latest prototype replaces earlier ones, and inherits their default arguments.
static void prototype_merge(Checker *checker, Function *function, const SyntaxDeclaration *declaration,
                            const Type *type) {
    const Signature *earlier = function->type->signature;
    Signature *signature = type->signature;
    if (earlier->has_prototype && !signature->has_prototype) return;
    if (signature->has_object && !earlier->has_object) { // it was declared static
        signature->parameters.items++;
        signature->parameters.count--;
        signature->has_object = false;
    }
    for (uint32_t i = 0; i < earlier->parameters.count && i < signature->parameters.count; i++) {
        Parameter *parameter = &signature->parameters.items[i];
        const Parameter *before = &earlier->parameters.items[i];
        if (parameter->default_syntax) continue;
        parameter->default_syntax = before->default_syntax;
        parameter->default_scope = before->default_scope;
        parameter->default_argument = before->default_argument;
        parameter->default_uses = before->default_uses;
    }
    function->type = type;
    if (!function->template) function->symbol->type = type;
    function->deduces_result = type_is_undeduced(type->base);
    function->prototype = declaration;
    function->generic = attributes_find(declaration, ATTRIBUTE_GENERIC);
    function->scope = checker->context.scope;
    function->visible_until = scope_horizon(checker);
}

void function_redeclare(Checker *checker, Function *function, const SyntaxDeclaration *declaration,
                        const SyntaxDeclarator *declarator, const Type *type) {
    attributes_apply(checker, function, declaration, declarator);
    if (type && !function->definition) prototype_merge(checker, function, declaration, type);
    if (declaration->kind != DECLARE_FUNCTION) return;
    const Token *name = declarator->name;
    if (function->definition) {
        report_error(checker, name->location, "'%s' is already defined", function->name);
        report_previous(checker, function->definition->last->name->location);
        return;
    }
    function->definition = declaration;
    if (!type) return;
    if (function->type->signature->is_variadic && !checker->cuda)
        report_error(checker, name->location, "variadic functions are not supported");
    if (function->is_kernel) kernel_check_prototype(checker, function);
    if (function->is_template ? function->is_kernel
                              : !checker->cuda && (!function->is_built_in || function->is_kernel))
        function_check_body(checker, function);
}

Function *function_enter(Checker *checker, const SyntaxDeclaration *declaration,
                         const SyntaxDeclarator *declarator, const Type *type, bool is_generic,
                         Template *template) {
    if (declarator->initializer)
        report_error(checker, declarator->initializer->token->location, "a function takes no initializer");
    Symbol *symbol = symbol_new(checker, SYMBOL_FUNCTION, declarator->name, type);
    symbol->name = member_name(checker, declaration, declarator);
    if (!symbol->name || (!template && repeats_built_in(checker, symbol->name))) return NULL;
    Function *function = function_find(checker, symbol, is_generic, template);
    bool is_new = !function, is_friend = has_keyword(declaration->specifiers, TOKEN_FRIEND);
    bool is_qualified = declarator->path && declarator->path->qualifier;
    // One of the host's may stay among the overloads, as it does in nvcc, unless it would spoil them.
    if (is_new && declaration->token->flags & TOKEN_MAY_BE_HOSTS &&
        (is_qualified || (checker->context.trial && checker->context.trial->message)))
        return NULL;
    if (is_new && is_qualified) {
        report_error(checker, symbol->location, "this matches no __device__ declaration of '%s'",
                     path_spell(checker, declarator->path));
        for (Symbol *other = *scope_linked(checker, symbol->name); other; other = other->next_overload)
            scope_note(checker, other); // lest that be called
        return NULL;
    }
    if (is_new) {
        function = function_new(checker, symbol);
        function->is_template = is_generic || template;
        function->template = template;
        if (is_friend) function->owner = NULL;
        Symbol **linked = scope_linked(checker, symbol->name);
        symbol->next_overload = *linked;
        *linked = symbol;
    } else if (declaration->templates && !template && function->state == BODY_UNCHECKED) {
        function->definition = NULL; // a member of one instance is specialized
    }
    bool is_hosts = declaration->token->flags & TOKEN_OF_HOST;
    function->is_hosts = is_hosts && (is_new || function->is_hosts);
    if (!is_hosts && class_here(checker)) class_here(checker)->has_functions = true;
    function_bind(checker, function->symbol, is_new,
                  is_friend && function->scope->tag ? (is_hosts ? SPACE_HOST_FRIEND : SPACE_FRIEND)
                                                    : (is_hosts ? SPACE_HOST : SPACE_ORDINARY));
    scope_note(checker, function->symbol);
    function_redeclare(checker, function, declaration, declarator, type);
    return function;
}
