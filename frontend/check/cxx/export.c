// What the host sees of a CUDA file: the names of its kernels and variables, and its template kernels.
#include "frontend/check/cxx.h"

static uint32_t *count_find(Checker *checker, Map *counts, const char *name) {
    MapEntry *entry = map_enter(checker->arena, counts, name, strlen(name));
    if (!entry->value) entry->value = arena_new(checker->arena, uint32_t);
    return entry->value;
}

static const char *parameters_spell(Checker *checker, const Function *kernel) {
    const Type *type = kernel->template ? function_template_type(checker, kernel->template) : kernel->type;
    Text text = {.arena = checker->arena};
    if (!type_is_error(type))
        vec_each (parameter, &type->signature->parameters) {
            const Type *own = type_unqualified(checker->arena, parameter->symbol->type);
            text_format(&text, "%s%s", text.length ? ", " : "", type_is_error(own) ? "?" : NAME_OF(own));
        }
    return text_string(&text);
}

// First the namespaces tell them apart, then the parameters' types, and at last their order.
void kernels_name(Checker *checker) {
    enum { BY_NAMESPACE, BY_PARAMETERS, BY_ORDER };
    Vec(Function *) kernels = {0};
    vec_each (function, &checker->functions)
        if (function_is_built_kernel(*function)) vec_push(checker->arena, &kernels, *function);
    vec_each (kernel, &kernels) (*kernel)->namespaces = scope_qualify(checker->arena, (*kernel)->scope, "");
    for (int step = BY_NAMESPACE; step <= BY_ORDER; step++) {
        Map counts = {0}, seen = {0};
        vec_each (kernel, &kernels) ++*count_find(checker, &counts, (*kernel)->name);
        vec_each (at, &kernels) {
            Function *kernel = *at;
            if (*count_find(checker, &counts, kernel->name) == 1) continue;
            kernel->namespaces = NULL;
            kernel->name =
                step == BY_NAMESPACE ? scope_qualify(checker->arena, kernel->scope, kernel->name)
                : step == BY_PARAMETERS
                    ? arena_format(checker->arena, "%s(%s)", kernel->name, parameters_spell(checker, kernel))
                    : arena_format(checker->arena, "%s#%u", kernel->name,
                                   ++*count_find(checker, &seen, kernel->name));
        }
    }
}

// A class's variables always have its name in front, since other instances of it may be in other modules.
void variables_name(Checker *checker) {
    Map counts = {0};
    vec_each (variable, &checker->variables)
        if ((*variable)->storage->scope->kind == SCOPE_NAMESPACE)
            ++*count_find(checker, &counts, (*variable)->name->text);
    vec_each (at, &checker->variables) {
        StaticStorage *storage = (*at)->storage;
        const char *name = (*at)->name->text;
        if (storage->scope->kind != SCOPE_NAMESPACE || *count_find(checker, &counts, name) > 1)
            storage->name = scope_qualify(checker->arena, storage->scope, name);
        else
            storage->namespaces = scope_qualify(checker->arena, storage->scope, "");
    }
}

// Any type that depends on the parameters is a generic one, named as the source spells it. So is a class that
// only an instance of the kernel would instantiate.
static const Type *type_describe(Checker *checker, const Type *type, const SyntaxDeclaration *syntax) {
    const Type *element = type;
    while (element->base) element = element->base;
    if (!type_is_error(element) && !type_is_variably_modified(type) &&
        (type->kind != TYPE_RECORD || type_is_complete(type)) &&
        (element->kind == TYPE_GENERIC || !type_is_dependent(type)))
        return type;
    const SyntaxSpecifiers *specifiers = syntax->specifiers;
    const char *name = specifiers->path ? syntax_spell(checker->arena, specifiers->path->range)
                       : type_is_error(element)
                           ? token_text(specifiers->name ? specifiers->name : specifiers->token)
                           : NAME_OF(type_unqualified(checker->arena, element));
    type = checker_new(checker, Type, TYPE_GENERIC,
                       has_keyword(specifiers, TOKEN_CONST) ? QUALIFIER_CONST : 0, .generic.name = name);
    return syntax->last->derivations ? type_pointer(checker->arena, type) : type;
}

static bool is_pointed_to(const Template *template, const Token *name) {
    syntax_each (parameter, name ? template_function_parameters(template) : NULL) {
        const SyntaxSpecifiers *specifiers = parameter->specifiers;
        const SyntaxDerivation *derivation = parameter->last->derivations;
        if (derivation && !derivation->next && !specifiers->path && specifiers->name &&
            specifiers->name->name == name->name)
            return true;
    }
    return false;
}

// A launch chooses the parameters up to the last that has no default, and then those that its tensors give.
static uint32_t required_count(const Template *template) {
    uint32_t count = 0, required = 1;
    syntax_each (parameter, template->head->parameters) {
        count++;
        if (!parameter->last->initializer ||
            (count == required + 1 && is_pointed_to(template, parameter->last->name)))
            required = count;
    }
    return required;
}

void kernel_template_describe(Checker *checker, Function *kernel) {
    Template *template = kernel->template;
    const Type *type = function_template_type(checker, template);
    Signature *signature = arena_new(checker->arena, Signature);
    syntax_each (syntax, template_function_parameters(template)) {
        uint32_t index = signature->parameters.count;
        const Type *own = !type_is_error(type) && index < type->signature->parameters.count
                              ? type->signature->parameters.items[index].symbol->type
                              : BASIC(ERROR);
        vec_push(checker->arena, &signature->parameters,
                 (Parameter){.symbol = symbol_new(checker, SYMBOL_VARIABLE, syntax->last->name,
                                                  type_describe(checker, own, syntax))});
    }
    kernel->type = checker_new(checker, Type, TYPE_FUNCTION, .base = BASIC(VOID), .signature = signature);
    uint32_t count = required_count(template);
    for (const SyntaxDeclaration *parameter = template->head->parameters; count--;
         parameter = parameter->next)
        vec_push(checker->arena, &kernel->generics,
                 parameter->last->name ? parameter->last->name->name->text : "?");
}

// The runtime has one name for all numbers of a size and sign, which in C++ means just one of them.
static const char *argument_spell(Checker *checker, TemplateArgument argument) {
    const Type *type = argument.type;
    const char *text = template_argument_spell(checker, argument);
    bool is_canonical = type && !type->qualifiers && type_is_arithmetic(type) && !type->tag &&
                        type->kind != TYPE_CHAR && type->kind != TYPE_LONG_LONG &&
                        type->kind != TYPE_UNSIGNED_LONG_LONG;
    return is_canonical ? type_canonical_name(type, text) : text;
}

// As few as give the same instance.
static uint32_t needed_count(Checker *checker, const Function *instance) {
    TemplateArguments all = template_arguments_flatten(checker, &instance->template_arguments);
    for (uint32_t count = required_count(instance->template); count < all.count; count++) {
        TemplateArguments arguments = {all.items, .count = count};
        vec_detach(checker->arena, &arguments);
        Problem *outer = trial_begin(checker, &(Problem){0});
        bool is_whole = template_arguments_complete(checker, instance->template, &arguments, 0);
        if (trial_end(checker, outer) && is_whole &&
            *template_instance(checker, instance->template, &arguments) == instance)
            return count;
    }
    return all.count;
}

// Numbers and their types are spelt as a launch spells them, and any other request keeps its own words.
static const char *instance_spell(Checker *checker, const Function *instance, const InstanceRequest *request,
                                  uint32_t count) {
    Text text = {.arena = checker->arena};
    TemplateArguments all = template_arguments_flatten(checker, &instance->template_arguments);
    for (uint32_t i = 0; i < count; i++) {
        TemplateArgument argument = all.items[i];
        const Type *type = argument.value ? argument.value->type : argument.type;
        if (request && (!type || (type->kind == TYPE_RECORD ? !type->tag->is_vector
                                                            : !type_is_arithmetic(type) || type->tag)))
            return request->arguments;
        text_format(&text, "%s%s", i ? "," : "", argument_spell(checker, argument));
    }
    return count ? text_string(&text) : " "; // an empty text would mean no instance
}

void kernel_instance_add(Checker *checker, Function *instance, const InstanceRequest *request,
                         uint32_t given_count) {
    vec_each (kernel, &checker->program.kernels)
        if (*kernel == instance) return;
    const Function *template = instance->symbol->function;
    instance->name = template->name;
    instance->namespaces = template->namespaces;
    instance->generics = template->generics;
    uint32_t needed = needed_count(checker, instance);
    instance->instance =
        instance_spell(checker, instance, request, given_count > needed ? given_count : needed);
    instance->origin = (Origin){.location = instance->origin.location};
    function_require(checker, instance, instance->origin.location);
    Context outer = context_enter(checker, instance);
    kernel_check_prototype(checker, instance);
    checker->context = outer;
    vec_push(checker->arena, &checker->program.kernels, instance);
}
