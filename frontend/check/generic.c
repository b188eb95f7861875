// Generics: functions with [generic] types or [specialize] parameters. A template's prototype is checked
// once with placeholders, to match arguments against, and each instance is checked afresh from the syntax.
#include "frontend/check/checker.h"

bool generic_is_declared(const SyntaxDeclaration *declaration) {
    const SyntaxDerivation *derivation = declaration->last ? declaration->last->outermost : NULL;
    if (!derivation || derivation->kind != DERIVE_FUNCTION) return false;
    syntax_each (parameter, derivation->function.parameters)
        if (attributes_find(parameter, ATTRIBUTE_SPECIALIZE)) return true;
    return attributes_find(declaration, ATTRIBUTE_GENERIC);
}

static uint32_t generic_type_count(const Function *template) {
    uint32_t count = 0;
    if (template->generic)
        syntax_each (name, template->generic->arguments) count++;
    return count;
}

// Without `types`, the names are bound to placeholders.
void generic_bind(Checker *checker, const SyntaxAttribute *generic, const Types *types) {
    uint32_t index = 0;
    syntax_each (name, generic ? generic->arguments : NULL) {
        if (name->kind == SYNTAX_NAME) {
            const Type *type = types ? types->items[index]
                                     : checker_new(checker, Type, TYPE_GENERIC,
                                                   .generic = {index, .name = name->token->name->text});
            scope_declare(checker, symbol_new(checker, SYMBOL_TYPE, name->token, type));
        } else {
            report_error(checker, name->first->location, "'generic' takes the names of types");
        }
        index++;
    }
}

static const Type *prototype_check(Checker *checker, const SyntaxDeclaration *declaration,
                                   const Types *types) {
    uint32_t mark = scope_open(checker);
    generic_bind(checker, attributes_find(declaration, ATTRIBUTE_GENERIC), types);
    const Type *type = declarator_check(checker, specifiers_type(checker, declaration->specifiers),
                                        declaration, declaration->last);
    scope_close(checker, mark);
    return type;
}

void generic_declare(Checker *checker, const SyntaxDeclaration *declaration) {
    if (!scope_is_file(checker) || checker->context.scope->kind != SCOPE_NAMESPACE ||
        declaration->declarators->next) {
        report_error(checker, declaration->token->location,
                     "a generic or specialized function is declared alone, at file scope");
        return;
    }
    const Type *type = prototype_check(checker, declaration, NULL);
    if (!type_is_error(type)) function_enter(checker, declaration, declaration->last, type, true, NULL);
}

// A type that is found behind a pointer or in a tensor is exact. One that is passed by value only has to
// convert, so it counts where no exact one is found, and several numbers give their common type.
typedef struct Inference {
    const Type *type;
    bool is_exact;
    Types others; // all that the arguments give
} Inference;

static void deduce(Checker *checker, Inference *inferences, const Type *pattern, const Type *type,
                   bool is_exact) {
    if (pattern->kind == TYPE_GENERIC) {
        Inference *inference = &inferences[pattern->generic.index];
        if (type->kind == TYPE_ARRAY && !is_exact) type = type_pointer(checker->arena, type->base);
        type = type_unqualified(checker->arena, type);
        vec_push(checker->arena, &inference->others, type);
        if (!inference->type || (is_exact && !inference->is_exact))
            *inference = (Inference){type, is_exact, inference->others};
        else if (!inference->is_exact && type_is_arithmetic(type) && type_is_arithmetic(inference->type) &&
                 type->kind != inference->type->kind)
            inference->type = type_common(type, inference->type);
    } else if (pattern->is_reference) {
        deduce(checker, inferences, pattern->base, type, true);
    } else if (pattern->kind == TYPE_ARRAY) {
        deduce(checker, inferences, type_element(pattern),
               type_element(type->kind == TYPE_POINTER ? type->base : type), true);
    } else if (pattern->kind == TYPE_POINTER && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)) {
        deduce(checker, inferences, pattern->base, type->base, true);
    }
}

// The types that these arguments give the template; one that they do not give is NULL.
static Types generic_deduce(Checker *checker, const Function *template, const CallSite *site,
                            Expressions *assertions) {
    const Expressions *arguments = &site->arguments;
    uint32_t count = generic_type_count(template);
    Inference *inferences = arena_array(checker->arena, Inference, count);
    const Signature *signature = template->type->signature;
    for (uint32_t i = 0; i < arguments->count && i < signature->parameters.count; i++)
        deduce(checker, inferences, signature->parameters.items[i].symbol->type, arguments->items[i]->type,
               false);
    Types types = {0};
    syntax_each (generic, template->generic ? template->generic->arguments : NULL) {
        const Inference *inference = &inferences[types.count];
        vec_each (other, &inference->others)
            extents_compare(checker, inference->type, *other, token_text(generic->token), site->location,
                            assertions);
        vec_push(checker->arena, &types, inference->type);
    }
    return types;
}

static bool arguments_equal(const Arguments *a, const Arguments *b) {
    if (a->values.count != b->values.count || a->types.count != b->types.count) return false;
    for (uint32_t i = 0; i < a->values.count; i++)
        if (a->values.items[i]->integer != b->values.items[i]->integer) return false;
    for (uint32_t i = 0; i < a->types.count; i++)
        if (!layouts_are_equal(a->types.items[i], b->types.items[i])) return false;
    return true;
}

static const char *arguments_spell(Checker *checker, const Arguments *arguments) {
    Text text = {.arena = checker->arena};
    vec_each (type, &arguments->types) text_format(&text, ",%s", NAME_OF(*type));
    vec_each (value, &arguments->values) text_format(&text, ",%s", constant_spell(checker, *value));
    return text.length ? text.data + 1 : "";
}

Function *generic_instantiate(Checker *checker, Function *template, Arguments arguments, Location location) {
    vec_each (instance, &template->instances)
        if (arguments_equal(&(*instance)->arguments, &arguments)) return *instance;
    if (!instance_take(checker, location)) return NULL;
    Function *instance = arena_copy(checker->arena, template, sizeof *template);
    instance->is_template = false;
    instance->arguments = arguments;
    instance->instance = arguments_spell(checker, &arguments);
    function_note_origin(checker, instance, location);
    Context outer = context_enter(checker, instance);
    checker->context.values = &arguments.values;
    instance->type = prototype_check(checker, template->prototype, &arguments.types);
    checker->context = outer;
    if (type_is_error(instance->type)) {
        instance->definition = NULL;
        return NULL;
    }
    vec_push(checker->arena, &template->instances, instance);
    vec_push(checker->arena, &checker->functions, instance);
    return instance;
}

const Type *generic_value_type(const Parameter *parameter, const Types *types) {
    const Type *type = parameter->symbol->type;
    return type->kind == TYPE_GENERIC && type->generic.index < types->count
               ? types->items[type->generic.index]
               : type;
}

static bool values_gather(Checker *checker, const Function *template, const Expressions *given,
                          Arguments *arguments) {
    const Signature *signature = template->type->signature;
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        Parameter *parameter = &signature->parameters.items[i];
        if (!parameter->is_specialized) continue;
        const Type *type = generic_value_type(parameter, &arguments->types);
        Expression *value = convert_to_assign(
            checker, i < given->count ? given->items[i] : parameter_default(checker, template, parameter),
            type, "a specialized parameter");
        if (expression_is_error(value)) return false;
        if (!expression_is_constant(value)) {
            report_error(checker, value->location,
                         "argument %u of '%s' is specialized, so it must be a constant", i + 1,
                         template->symbol->name->text);
            return false;
        }
        vec_push(checker->arena, &arguments->values, value);
    }
    return true;
}

Function *generic_instantiate_call(Checker *checker, Function *template, CallSite *site) {
    Location location = site->location;
    const char *name = template->symbol->name->text;
    if (!template->definition) {
        report_error(checker, location,
                     "'%s' is generic or specialized, so it must be defined before it is called", name);
        return NULL;
    }
    Arguments arguments = {.types = generic_deduce(checker, template, site, &site->assertions)};
    uint32_t index = 0;
    syntax_each (generic, template->generic ? template->generic->arguments : NULL) {
        bool is_deduced = index < arguments.types.count && arguments.types.items[index];
        index++;
        if (is_deduced) continue;
        report_error(checker, location, "the arguments of '%s' do not say what type '%s' is", name,
                     token_text(generic->token));
        report_previous(checker, template->symbol->location);
        return NULL;
    }
    vec_each (type, &arguments.types)
        *type = extents_detach(checker, *type, &arguments.extents, &site->extents);
    return values_gather(checker, template, &site->arguments, &arguments)
               ? generic_instantiate(checker, template, arguments, location)
               : NULL;
}

// For a template that is never instantiated. Nothing is known of the types, but a misspelt name is a mistake
// for any of them.
void generic_check_names(Checker *checker, const Function *template) {
    Function *draft = arena_copy(checker->arena, template, sizeof *template);
    draft->is_template = false;
    for (uint32_t i = generic_type_count(template); i; i--)
        vec_push(checker->arena, &draft->arguments.types, BASIC(ERROR));
    Context outer = context_enter(checker, draft);
    checker->context.checks_names_only = true;
    draft->type = prototype_check(checker, template->prototype, &draft->arguments.types);
    if (!type_is_error(draft->type)) function_check_body(checker, draft);
    checker->context = outer;
}
