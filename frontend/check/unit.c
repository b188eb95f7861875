// The order of checking: the built-in declarations, the source, and then the bodies that calls asked for.
// In C++ those are all the bodies, from the kernels down.
#include "frontend/check/cxx.h"

static void declarations_check(Checker *checker, Scope *scope, const SyntaxDeclaration *first) {
    checker->context.scope = scope;
    syntax_each (declaration, first) {
        if (checker->diagnostics->is_closed) return;
        if (checker->cuda)
            declaration_hold(checker, declaration);
        else
            declaration_check(checker, declaration);
    }
}

static void definitions_note(Checker *checker, const SyntaxDeclaration *first) {
    syntax_each (declaration, first) {
        if (declaration->kind == DECLARE_FUNCTION && !declaration->last->path)
            set_add(checker->arena, &checker->defined, declaration->last->name->name);
    }
}

// An error in C++ concerns only the kernels that reach it.
static void choice_advise(Checker *checker) {
    if (!checker->cuda || !checker->diagnostics->error_count || checker->options->kernel_count ||
        checker->options->instance_count)
        return;
    uint32_t count = 0;
    vec_each (function, &checker->functions) count += function_is_built_kernel(*function);
    checker->diagnostics->dropping_notes = count < 2;
    diagnostic_note(checker->diagnostics, 0,
                    "to build only some kernels, name them with --kernel or kcc_options.kernels");
}

Program check_unit(Names *names, const SyntaxUnit *unit, const PreprocessorOptions *options,
                   Diagnostics *diagnostics) {
    static const char tgmath[] = "__KCC_TGMATH__";
    Checker checker = {.arena = names->arena,
                       .names = names,
                       .diagnostics = diagnostics,
                       .options = options,
                       .program.is_cuda = options->cuda,
                       .cuda = options->cuda,
                       .overloads_math =
                           options->cuda || name_intern(names, tgmath, sizeof tgmath - 1)->macro,
                       .context.visible_until = UINT32_MAX,
                       .error = {EXPRESSION_CONSTANT, .type = BASIC(ERROR)}};
    definitions_note(&checker, unit->declarations);
    checker.prelude = scope_new(&checker, SCOPE_NAMESPACE, NULL);
    checker.global = scope_new(&checker, SCOPE_NAMESPACE, checker.prelude);
    checker.directive_name = checker_word(&checker, "using namespace");
    checker.constructor_name = checker_word(&checker, "a constructor");
    checker.conversion_name = checker_word(&checker, CONVERSION_NAME);
    declarations_check(&checker, checker.prelude, unit->prelude);
    declarations_check(&checker, checker.global, unit->declarations);
    if (!diagnostics->is_closed) kernels_select(&checker);
    for (uint32_t i = 0; i < checker.queue.count && !diagnostics->is_closed; i++) {
        function_finish(&checker, checker.queue.items[i], 0);
        if (i + 1 == checker.queue.count) dispatchers_extend(&checker);
    }
    for (uint32_t i = 0; i < checker.functions.count && !diagnostics->is_closed; i++) {
        const Function *function = checker.functions.items[i];
        if (function->is_template && !function->template && function->definition && !function->is_built_in &&
            !function->instances.count)
            generic_check_names(&checker, function);
    }
    if (diagnostics->is_closed) return checker.program;
    variables_finish(&checker);
    graph_check(&checker);
    choice_advise(&checker);
    return checker.program;
}
