// Which kernels to build, and the instances that are asked for by text, as in `matmul=float,3`.
#include "frontend/check/cxx.h"
#include "image/names.h"

#include <errno.h>
#include <stdlib.h>

static bool kernel_is_named(const Function *kernel, const char *name) {
    return qualified_name_matches(kernel->namespaces, kernel->name, name, strlen(name));
}

// Whether it is one of several kernels that the source calls so.
static bool kernel_shares_name(Checker *checker, const Function *kernel, const char *name) {
    return function_is_built_kernel(kernel) && !kernel_is_named(kernel, name) &&
           qualified_name_matches(scope_qualify(checker->arena, kernel->scope, ""),
                                  kernel->symbol->name->text, name, strlen(name));
}

static bool name_is_shared(Checker *checker, const char *name) {
    bool is_shared = false;
    vec_each (function, &checker->functions) {
        if (function_is_built_kernel(*function) && kernel_is_named(*function, name)) return false;
        is_shared |= kernel_shares_name(checker, *function, name);
    }
    return is_shared;
}

// A template that the parser could not read has left only its name, with the problem.
static Function *kernel_find(Checker *checker, const char *name) {
    Suggestion suggestion = {.wanted = name};
    vec_each (at, &checker->functions) {
        Function *function = *at;
        if (!function_is_built_kernel(function) || function->instance) continue;
        if (kernel_is_named(function, name))
            return report_problem(checker, function->symbol->problem, 0) ? NULL : function;
        suggestion_offer(&suggestion, function->name);
    }
    vec_each (binding, &checker->outermost)
        if (strcmp((*binding)->name->text, name) == 0 &&
            report_problem(checker, (*binding)->symbol->problem, 0))
            return NULL;
    if (!checker->diagnostics->error_count)
        report_error(checker, 0, "there is no kernel '%s'%s", name, report_suggestion(checker, &suggestion));
    return NULL;
}

static const Type *type_parse(Checker *checker, const char *text) {
    if (strcmp(text, "unsigned") == 0) return BASIC(UNSIGNED);
    for (TypeKind kind = TYPE_BOOL; kind < TYPE_POINTER; kind++)
        if (strcmp(text, NAME_OF(&basic_types[kind])) == 0) return &basic_types[kind];
    const char *space = strrchr(text, ' '), *word = space ? space + 1 : text;
    Name *name = name_intern(checker->names, word, strlen(word));
    const Symbol *tag = lookup_name(checker, name, WANT_TAG).symbol;
    const Type *type = space ? NULL : lookup_type(checker, name);
    if (!type && tag &&
        (!space || strncmp(text, token_kind_text(tag->type->tag->keyword), (size_t)(space - text)) == 0))
        type = tag->type;
    return type && type_is_complete(type) && type->kind != TYPE_ARRAY ? type_unqualified(checker->arena, type)
                                                                      : NULL;
}

static Expression *value_parse(Checker *checker, const char *text, const Type *type) {
    if (type->kind == TYPE_BOOL && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
        text = *text == 't' ? "1" : "0";
    char *end;
    errno = 0;
    if (type_is_float(type)) {
        double real = strtod(text, &end);
        return *text && !*end ? constant_real(checker, type, real, 0) : NULL;
    }
    if (!type_is_integer(type)) return NULL;
    int64_t integer = type_is_signed(type) ? strtoll(text, &end, 0) : (int64_t)strtoull(text, &end, 0);
    Expression *value = constant_integer(checker, type, integer, 0);
    return *text && !*end && !errno && value->integer == integer && (type_is_signed(type) || *text != '-')
               ? value
               : NULL;
}

// The next of the comma-separated arguments, without its spaces; NULL at the end.
static const char *argument_next(Checker *checker, const char **cursor) {
    if (!*cursor) return NULL;
    const char *start = *cursor + strspn(*cursor, " ");
    size_t length = strcspn(start, ",");
    *cursor = start[length] ? start + length + 1 : NULL;
    while (length && start[length - 1] == ' ') length--;
    return arena_string(checker->arena, start, length);
}

// The runtime names a scalar type by its size and sign alone.
const char *type_canonical_name(const Type *type, const char *text) {
    static const char *const names[] = {
#define SCALAR(id, name, size, class) name,
#include "image/scalars.def"
#undef SCALAR
    };
    return type_is_arithmetic(type) ? names[type_image_kind(type)] : text;
}

static void spelling_add(Text *spelling, const char *argument) {
    text_format(spelling, "%s%s", spelling->length ? "," : "", argument);
}

// Returns NULL, or what is wrong. `spelling` gets the name that the runtime will look for.
static const char *arguments_parse(Checker *checker, const Function *template, const char *cursor,
                                   Arguments *arguments, Text *spelling) {
    const char *text;
    syntax_each (generic, template->generic ? template->generic->arguments : NULL) {
        if (!(text = argument_next(checker, &cursor)))
            return arena_format(checker->arena, "it lacks a type for '%s'", token_text(generic->token));
        const Type *type = type_parse(checker, text);
        if (!type) return arena_format(checker->arena, "'%s' is not the name of a type", text);
        vec_push(checker->arena, &arguments->types, type);
        spelling_add(spelling, type_canonical_name(type, text));
    }
    vec_each (parameter, &template->type->signature->parameters) {
        if (!parameter->is_specialized) continue;
        const Type *type = generic_value_type(parameter, &arguments->types);
        if (!(text = argument_next(checker, &cursor)))
            return "it lacks the value of a [specialize] parameter";
        Expression *value = value_parse(checker, text, type_unqualified(checker->arena, type));
        if (!value) return arena_format(checker->arena, "'%s' is not a value of '%s'", text, NAME_OF(type));
        vec_push(checker->arena, &arguments->values, value);
        spelling_add(spelling, type_is_float(type) ? text : constant_spell(checker, value));
    }
    return cursor ? "it has too many arguments" : NULL;
}

// `*count` gets the number of arguments that the path has.
static Function *instance_find(Checker *checker, Function *template, const SyntaxPath *path,
                               uint32_t *count) {
    TemplateArguments arguments = {0};
    Context outer = context_turn(checker, template->scope, UINT32_MAX);
    bool is_valid = template_arguments_check(checker, path, &arguments);
    checker->context = outer;
    *count = arguments.count;
    return is_valid ? function_instantiate(checker, template, arguments, path->name->location) : NULL;
}

// A name that several templates share means all those that take the arguments. Returns whether any does.
static bool overloads_request(Checker *checker, const InstanceRequest *request, const SyntaxPath *path) {
    bool is_met = false;
    for (uint32_t i = 0; i < checker->functions.count; i++) {
        Function *function = checker->functions.items[i];
        if (!function->template || function->symbol->problem ||
            !kernel_shares_name(checker, function, request->kernel))
            continue;
        Problem *outer = trial_begin(checker, &(Problem){0});
        uint32_t count;
        Function *instance = instance_find(checker, function, path, &count);
        if (!trial_end(checker, outer) || !instance) continue;
        kernel_instance_add(checker, instance, request, count);
        is_met = true;
    }
    return is_met;
}

static void instance_request(Checker *checker, size_t index) {
    const InstanceRequest *request = &checker->options->instances[index];
    const SyntaxPath *path =
        index < checker->requests.count ? checker->requests.items[index]->space.target : NULL;
    if (path && overloads_request(checker, request, path)) return;
    if (name_is_shared(checker, request->kernel)) {
        report_error(checker, 0, "no kernel '%s' takes <%s>", request->kernel, request->arguments);
        return;
    }
    Function *template = kernel_find(checker, request->kernel);
    if (!template || checker->diagnostics->error_count) return;
    if (template->template && path) {
        uint32_t count;
        Function *instance = instance_find(checker, template, path, &count);
        if (instance) kernel_instance_add(checker, instance, request, count);
        return;
    }
    Arguments arguments = {0};
    Text spelling = {.arena = checker->arena};
    const char *problem = template->is_template
                              ? arguments_parse(checker, template, request->arguments, &arguments, &spelling)
                              : "the kernel is neither generic nor specialized";
    if (problem) {
        report_error(checker, template->symbol->location, "cannot build the instance '%s=%s': %s",
                     request->kernel, request->arguments, problem);
        return;
    }
    vec_each (other, &template->instances)
        if (strcmp((*other)->instance, text_string(&spelling)) == 0) return;
    Function *instance = generic_instantiate(checker, template, arguments, 0);
    if (!instance) return;
    instance->instance = text_string(&spelling);
    function_require(checker, instance, 0);
    vec_each (kernel, &checker->program.kernels)
        if (*kernel == instance) return;
    vec_push(checker->arena, &checker->program.kernels, instance);
}

static bool kernel_is_wanted(Checker *checker, const Function *kernel) {
    const PreprocessorOptions *options = checker->options;
    for (size_t i = 0; i < options->kernel_count; i++)
        if (kernel_is_named(kernel, options->kernels[i]) ||
            (kernel_shares_name(checker, kernel, options->kernels[i]) &&
             name_is_shared(checker, options->kernels[i])))
            return true;
    return !options->kernel_count;
}

// A template of C++ that has a problem is left out unless it is asked for.
static void kernel_select(Checker *checker, Function *kernel) {
    const Problem *problem = kernel->symbol->problem;
    if (problem && !kernel->template) report_problem(checker, problem, 0);
    if (problem) return;
    if (kernel->template) kernel_template_describe(checker, kernel);
    if (!kernel->is_template) function_require(checker, kernel, 0);
    vec_push(checker->arena, &checker->program.kernels, kernel);
}

// The instances that are asked for come before the file's own, since the runtime takes the first.
void kernels_select(Checker *checker) {
    const PreprocessorOptions *options = checker->options;
    if (checker->cuda) kernels_name(checker);
    for (size_t i = 0; i < options->kernel_count; i++)
        if (!name_is_shared(checker, options->kernels[i])) kernel_find(checker, options->kernels[i]);
    for (uint32_t i = 0; i < checker->functions.count; i++) {
        Function *function = checker->functions.items[i];
        if (function_is_built_kernel(function) && kernel_is_wanted(checker, function))
            kernel_select(checker, function);
    }
    uint32_t count = checker->program.kernels.count;
    for (size_t i = 0; i < options->instance_count; i++) instance_request(checker, i);
    for (uint32_t i = 0; i < count; i++) {
        const Template *template = checker->program.kernels.items[i]->template;
        if (template)
            vec_each (instance, &template->exports) kernel_instance_add(checker, *instance, NULL, 0);
    }
}
