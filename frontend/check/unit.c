// The order of checking: the built-in declarations, the source, and then the bodies that calls asked for.
#include "frontend/check/checker.h"

static void declarations_check(Checker *checker, const SyntaxDeclaration *first) {
    scope_open(checker);
    checker->linked = (Map){0};
    syntax_each (declaration, first)
        if (!checker->diagnostics->is_closed) declaration_check(checker, declaration);
}

static void definitions_note(Checker *checker, const SyntaxDeclaration *first) {
    syntax_each (declaration, first) {
        if (declaration->kind == DECLARE_FUNCTION)
            set_add(checker->arena, &checker->defined, declaration->last->name->name);
    }
}

Program check_unit(Names *names, const SyntaxUnit *unit, const CheckOptions *options,
                   Diagnostics *diagnostics) {
    static const char tgmath[] = "__KCC_TGMATH__";
    Checker checker = {.arena = names->arena,
                       .names = names,
                       .diagnostics = diagnostics,
                       .options = options,
                       .program.is_cuda = options->source->cuda,
                       .cuda = options->source->cuda,
                       .overloads_math =
                           options->source->cuda || name_intern(names, tgmath, sizeof tgmath - 1)->macro,
                       .error = {EXPRESSION_CONSTANT, .type = BASIC(ERROR)}};
    definitions_note(&checker, unit->declarations);
    declarations_check(&checker, unit->prelude);
    declarations_check(&checker, unit->declarations);
    if (!diagnostics->is_closed) kernels_select(&checker);
    for (uint32_t i = 0; i < checker.queue.count && !diagnostics->is_closed; i++) {
        Function *function = checker.queue.items[i];
        if (function->definition && !function->body) function_check_body(&checker, function);
    }
    for (uint32_t i = 0; i < checker.functions.count && !diagnostics->is_closed; i++) {
        const Function *function = checker.functions.items[i];
        if (function->is_template && function->definition && !function->is_built_in &&
            !function->instances.count)
            template_check_names(&checker, function);
    }
    if (diagnostics->is_closed) return checker.program;
    variables_finish(&checker);
    graph_check(&checker);
    return checker.program;
}
