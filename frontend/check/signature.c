// Parameter lists. Brackets are resolved after the other parameters, and after every bare name in them is
// bound, so that an extent may mention whatever the list declares.
#include "frontend/check/cxx.h"

typedef struct Pending {
    const SyntaxDeclaration *declaration;
    const SyntaxDeclarator *declarator;
    const Type *element;                    // what the brackets hold
    Vec(const SyntaxDerivation *) brackets; // innermost first
    Attributes attributes;
    Symbol *pack;   // that it is an element of, or NULL
    uint32_t index; // within that
} Pending;

typedef Vec(Pending) Pendings;

static void pending_add(Checker *checker, Pendings *list, const SyntaxDeclaration *declaration,
                        const SyntaxDeclarator *declarator) {
    vec_push(checker->arena, list, (Pending){.declaration = declaration, .declarator = declarator});
}

// In `f(a, b) int a; { ... }` the declarations follow the names, and one that is missing means int.
static void old_parameter_add(Checker *checker, Pendings *list, const SyntaxDeclaration *function,
                              const Token *name) {
    syntax_each (declaration, function->function.old_parameters)
        syntax_each (declarator, declaration->declarators) {
            if (declarator->name->name != name->name) continue;
            pending_add(checker, list, declaration, declarator);
            return;
        }
    SyntaxSpecifiers *specifiers = checker_new(checker, SyntaxSpecifiers, .token = name);
    pending_add(checker, list,
                checker_new(checker, SyntaxDeclaration, .token = name, .specifiers = specifiers),
                checker_new(checker, SyntaxDeclarator, .name = name));
}

static void pack_declare(Checker *checker, Pendings *list, const SyntaxDeclaration *declaration) {
    const SyntaxDeclarator *declarator = declaration->last;
    int64_t length = pack_length(checker, declarator->expansion);
    Symbol *pack = pack_new(checker, declarator->name);
    scope_declare(checker, pack);
    for (uint32_t i = 0; i < length; i++)
        vec_push(checker->arena, list, (Pending){declaration, declarator, .pack = pack, .index = i});
}

static Pendings parameters_list(Checker *checker, const SyntaxDerivation *syntax,
                                const SyntaxDeclaration *function) {
    Pendings list = {0};
    syntax_each (declaration, syntax->function.parameters) {
        if (declaration->last->expansion)
            pack_declare(checker, &list, declaration);
        else
            pending_add(checker, &list, declaration, declaration->last);
    }
    syntax_each (name, syntax->function.names) {
        if (function && function->kind == DECLARE_FUNCTION)
            old_parameter_add(checker, &list, function, name->token);
        else
            report_undeclared(checker, name->token, "type");
    }
    return list;
}

static Location pending_location(const Pending *pending) {
    return (pending->declarator->name ? pending->declarator->name : pending->declaration->token)->location;
}

static void element_check(Checker *checker, Pending *pending) {
    const SyntaxDerivation *first = pending->declarator->derivations;
    syntax_each (derivation, first) {
        if (derivation->kind == DERIVE_ARRAY)
            vec_push(checker->arena, &pending->brackets, derivation);
        else
            pending->brackets.count = 0;
    }
    storage_forbid(checker, pending->declaration->specifiers, "a parameter");
    pending->attributes = attributes_gather(checker, pending->declaration, pending->declarator, ON_PARAMETER);
    uint32_t mark = pending->pack ? pack_enter(checker, pending->declarator->expansion, pending->index) : 0;
    pending->element = derivations_apply(checker, specifiers_type(checker, pending->declaration->specifiers),
                                         first, pending->brackets.count ? pending->brackets.items[0] : NULL);
    if (!pending->pack) return;
    pending->element = type_decayed(
        checker->arena, derivations_apply(checker, pending->element,
                                          pending->brackets.count ? pending->brackets.items[0] : NULL, NULL));
    pending->brackets.count = 0;
    scope_close(checker, mark);
}

static bool has_brackets(const Pending *pending) {
    return pending->brackets.count || pending->element->kind == TYPE_ARRAY;
}

static void specialize(Checker *checker, Parameter *parameter, uint32_t *value_count) {
    Symbol *symbol = parameter->symbol;
    const Expressions *values = checker->context.values;
    parameter->is_specialized = true;
    if (!type_is_arithmetic(symbol->type) && symbol->type->kind != TYPE_GENERIC &&
        !type_is_error(symbol->type))
        report_error(checker, symbol->location, "only a number can be specialized, not '%s'",
                     NAME_OF(symbol->type));
    else if (values && *value_count < values->count)
        symbol->replacement = convert(checker, values->items[(*value_count)++], symbol->type);
}

static void default_argument_check(Checker *checker, Parameter *parameter) {
    const SyntaxInitializer *syntax = parameter->default_syntax;
    Context outer = checker->context;
    checker->context.uses = &parameter->default_uses;
    checker->context.in_default_argument = checker->context.in_parameters = true;
    checker->context.is_unevaluated = false;
    parameter->is_checking_default = true;
    parameter->default_argument =
        syntax->expression ? expression_check(checker, syntax->expression) : list_check(checker, syntax);
    parameter->is_checking_default = false;
    checker->context = outer;
}

// In a class it may name later members, and in a template it need not fit every instance.
Expression *parameter_default(Checker *checker, const Function *function, Parameter *parameter) {
    if (parameter->default_argument || !parameter->default_syntax) return parameter->default_argument;
    if (parameter->is_checking_default)
        return report_error(checker, parameter->default_syntax->token->location,
                            "this default argument needs itself");
    Context outer = context_turn(checker, parameter->default_scope, function->visible_until);
    checker->context.trial = NULL;
    default_argument_check(checker, parameter);
    checker->context = outer;
    return parameter->default_argument;
}

static void parameter_declare(Checker *checker, Parameter *parameter, const Pending *pending,
                              const Type *type) {
    Location location = pending_location(pending);
    if (type->kind == TYPE_FUNCTION) type = function_pointer_check(checker, type, location);
    if (type->kind == TYPE_VOID) type = report_type_error(checker, location, "a parameter cannot be void");
    Symbol *symbol = parameter->symbol =
        symbol_new(checker, SYMBOL_VARIABLE, pending->declarator->name, type);
    symbol->location = location;
    symbol->is_unchecked = pending->attributes.found[ATTRIBUTE_UNCHECKED];
    if (!pending->pack) scope_declare(checker, symbol);
    if (pending->pack) pack_add(checker, pending->pack, symbol);
    if (pending->pack && symbol->name) {
        const char *name = arena_format(checker->arena, "%s_%u", symbol->name->text, pending->index);
        symbol->name = checker_word(checker, name);
    }
    const SyntaxInitializer *default_argument = pending->declarator->initializer;
    if (!default_argument) return;
    if (!checker->cuda && !source_is_built_in(checker->diagnostics->sources, location)) {
        report_error(checker, default_argument->token->location,
                     "default arguments are C++; pass the value in each call");
        return;
    }
    parameter->default_syntax = default_argument;
    parameter->default_scope = checker->context.scope;
    if (checker->context.scope->kind == SCOPE_NAMESPACE && !(default_argument->token->flags & TOKEN_OF_HOST))
        default_argument_check(checker, parameter);
}

static Symbol *extent_new(Checker *checker, const Token *name) {
    Symbol *symbol = symbol_new(checker, SYMBOL_VARIABLE, name,
                                type_qualified(checker->arena, BASIC(LONG), QUALIFIER_CONST));
    symbol->is_extent = true;
    return symbol;
}

// In a helper, C lets a file-scope variable be an extent.
static bool name_binds(Checker *checker, Name *name, bool is_kernel) {
    const Symbol *symbol = lookup_name(checker, name, WANT_ANY).symbol;
    if (!symbol) return true;
    if (symbol->kind != SYMBOL_VARIABLE) return symbol->kind != SYMBOL_INTRINSIC || !symbol->type;
    return !scope_find_here(checker, name) && is_kernel && !symbol->constant && !symbol->replacement;
}

static void extents_bind(Checker *checker, const Pending *pending, bool is_kernel) {
    for (uint32_t i = pending->brackets.count; i--;) {
        const SyntaxExpression *length = pending->brackets.items[i]->array.length;
        if (!length || length->kind != SYNTAX_NAME || length->token->kind != TOKEN_IDENTIFIER) continue;
        Name *name = length->token->name;
        if (name_binds(checker, name, is_kernel))
            scope_bind(checker, name, extent_new(checker, length->token), SPACE_ORDINARY);
    }
}

// The extent that these brackets bind, or NULL.
static Symbol *bracket_binding(Checker *checker, const SyntaxDerivation *bracket) {
    const SyntaxExpression *length = bracket->array.length;
    if (!length || length->kind != SYNTAX_NAME || !length->token->name) return NULL;
    Symbol *symbol = scope_find_here(checker, length->token->name);
    if (!symbol || !symbol->is_extent || symbol->usage.is_tracked) return NULL;
    symbol->usage.is_tracked = symbol->usage.is_written = true;
    return symbol;
}

static bool dimension_check(Checker *checker, const SyntaxDerivation *bracket, Extent *extent,
                            Dimension *dimension) {
    const SyntaxExpression *length = bracket->array.length;
    Symbol *bound = bracket_binding(checker, bracket);
    dimension->text =
        length ? syntax_spell(checker->arena, (TokenRange){length->first, bracket->array.close}) : "";
    dimension->binds = bound || !length;
    if (!bound) return extent_check(checker, bracket, extent);
    *extent = (Extent){-1, bound};
    return checker->context.used_extent = true;
}

static const Type *tensor_make(Checker *checker, const Pending *pending, const Type *type, uint32_t rank,
                               const Extent *extents) {
    if (rank > IMAGE_MAX_RANK)
        return report_type_error(checker, pending_location(pending), "a tensor has at most %d dimensions",
                                 IMAGE_MAX_RANK);
    if (type_is_error(array_check(checker, type, (Extent){0}, pending_location(pending))))
        return BASIC(ERROR);
    for (uint32_t i = rank; i--;) {
        Extent extent = extents[i];
        if (extent.length < 0 && !extent.variable) extent.variable = extent_new(checker, NULL);
        type = type_array(checker->arena, type, extent, i + 1 < rank ? extent_new(checker, NULL) : NULL);
    }
    return type_reference(checker->arena, type);
}

static const Type *pointer_make(Checker *checker, const Pending *pending, const Type *type, uint32_t rank,
                                const Extent *extents) {
    for (uint32_t i = rank; i--;) type = array_check(checker, type, extents[i], pending_location(pending));
    return type_is_error(type) ? type : type_pointer(checker->arena, type->base);
}

static void brackets_check(Checker *checker, Parameter *parameter, const Pending *pending, bool is_kernel) {
    uint32_t written = pending->brackets.count, rank = written + type_rank(pending->element);
    Extent *extents = arena_array(checker->arena, Extent, rank);
    Dimension *dimensions = arena_array(checker->arena, Dimension, rank);
    const Type *type = pending->element;
    for (uint32_t i = written; i < rank; i++, type = type->base) {
        extents[i] = type->array.extent;
        dimensions[i].binds = extents[i].length < 0;
        dimensions[i].text =
            dimensions[i].binds ? "" : arena_format(checker->arena, "%lld", (long long)extents[i].length);
    }
    checker->context.used_extent = false;
    for (uint32_t i = 0; i < written; i++)
        if (!dimension_check(checker, pending->brackets.items[written - 1 - i], &extents[i], &dimensions[i]))
            type = BASIC(ERROR);
    if (rank + type_depth(type) > LIMIT_TYPE_DEPTH)
        type = report_type_error(checker, pending_location(pending), "%s", OVER_LIMIT(TYPE_DEPTH));
    bool is_tensor = !checker->cuda && (is_kernel || checker->context.used_extent);
    type = (is_tensor ? tensor_make : pointer_make)(checker, pending, type, rank, extents);
    if (written)
        type = type_qualified(
            checker->arena, type,
            qualifiers_check(checker, vec_last(&pending->brackets)->qualifiers, pending_location(pending)));
    parameter->dimensions = is_tensor && !type_is_error(type) ? dimensions : NULL;
    parameter->has_provenance = !is_tensor && !checker->cuda;
    parameter_declare(checker, parameter, pending, type);
}

static void parameters_check(Checker *checker, Signature *signature, Pendings list, bool is_kernel) {
    uint32_t value_count = 0;
    vec_each (pending, &list) {
        element_check(checker, pending);
        if (list.count == 1 && pending->element->kind == TYPE_VOID && !pending->declarator->name &&
            !pending->pack && !has_brackets(pending))
            return;
        vec_push(checker->arena, &signature->parameters, (Parameter){.syntax = pending->declaration});
        Parameter *parameter = &vec_last(&signature->parameters);
        const SyntaxAttribute *specialized = pending->attributes.found[ATTRIBUTE_SPECIALIZE];
        if (!has_brackets(pending)) parameter_declare(checker, parameter, pending, pending->element);
        if (specialized && parameter->symbol) specialize(checker, parameter, &value_count);
        if (specialized && !parameter->symbol)
            report_error(checker, specialized->token->location,
                         "only a number can be specialized, not an array");
    }
    vec_each (pending, &list)
        if (!checker->cuda) extents_bind(checker, pending, is_kernel);
    for (uint32_t i = 0; i < list.count; i++)
        if (has_brackets(&list.items[i]))
            brackets_check(checker, &signature->parameters.items[i], &list.items[i], is_kernel);
}

// What stands for a result until the body gives it.
static const Type undeduced = {TYPE_GENERIC, .generic = {UINT32_MAX, .name = "auto"}};

// The type after `->` sees the parameters.
static const Type *result_check(Checker *checker, const Type *result, const SyntaxDeclarator *declarator,
                                Location location) {
    const SyntaxDeclaration *trailing = declarator ? declarator->result : NULL;
    if (trailing && (result || !checker->cuda))
        return report_type_error(checker, trailing->token->location,
                                 "a type after '->' is C++, and needs 'auto' in front");
    if (trailing && !specifiers_deduce(trailing->specifiers)) result = type_name_check(checker, trailing);
    if (!result) return &undeduced;
    if (result->kind == TYPE_ARRAY || result->kind == TYPE_FUNCTION)
        return report_type_error(checker, location, "a function cannot return %s",
                                 result->kind == TYPE_ARRAY ? "an array" : "a function");
    return checker->cuda && result->kind == TYPE_RECORD ? result : type_unqualified(checker->arena, result);
}

// The pointers to functions in its parameters add up, so that the limit on depth bounds a walk through all of
// them.
static uint16_t function_depth(const Type *result, const Signature *signature) {
    uint32_t depth = result->depth;
    vec_each (parameter, &signature->parameters) {
        const Type *type = parameter->symbol->type;
        while (type->base && type->kind != TYPE_FUNCTION) type = type->base;
        if (type->kind == TYPE_FUNCTION && depth < LIMIT_TYPE_DEPTH) depth += parameter->symbol->type->depth;
    }
    return (uint16_t)depth;
}

// The last two are NULL unless this is the type of what they declare. `result` is NULL for `auto`.
const Type *signature_check(Checker *checker, const Type *result, const SyntaxDerivation *syntax,
                            const SyntaxDeclaration *declaration, const SyntaxDeclarator *declarator) {
    Location location = syntax->token->location;
    if (!nesting_enter(checker, location)) return BASIC(ERROR);
    const Tag *owner = declaration ? class_here(checker) : NULL;
    uint64_t without_object =
        KEYWORD_BIT(TOKEN_STATIC) | KEYWORD_BIT(TOKEN_FRIEND) | KEYWORD_BIT(TOKEN_TYPEDEF);
    Signature *signature = arena_new(checker->arena, Signature);
    signature->is_variadic = syntax->function.is_variadic;
    signature->has_prototype = syntax->function.parameters || checker->cuda ||
                               (declaration && declaration->kind == DECLARE_FUNCTION);
    Context outer = checker->context;
    checker->context.extents = NULL;
    checker->context.uses = &signature->uses;
    checker->context.in_parameters = true;
    uint32_t mark = scope_open(checker);
    parameters_check(checker, signature, parameters_list(checker, syntax, declaration),
                     declaration && attributes_find(declaration, ATTRIBUTE_KERNEL));
    if (owner && !(declaration->specifiers->keywords & without_object)) {
        signature_add_object(checker, signature, owner,
                             qualifiers_check(checker, declarator->qualifiers, location));
        checker->context.self = signature->parameters.items[0].symbol;
    }
    result = result_check(checker, result, declarator, location);
    signature->extents = checker->context.extents;
    for (uint32_t i = mark; i < checker->bindings.count; i++)
        vec_push(checker->arena, &signature->scope, checker->bindings.items[i]);
    checker->context.body = NULL; // it is too early to say what is unused
    scope_close(checker, mark);
    checker->context = outer;
    nesting_leave(checker);
    return checker_new(checker, Type, TYPE_FUNCTION, .depth = function_depth(result, signature),
                       .base = result, .signature = signature);
}
