// What only the whole call graph shows: recursion, and uses of what is never defined.
#include "frontend/check/checker.h"

// A call that came before any prototype is converted once the definition is known.
static void call_revisit(Checker *checker, Expression *call) {
    CallSite site = {.name = call->callee->name, .location = call->location, .arguments = call->arguments};
    if (call_bind(checker, &site, call->callee)) call->arguments = site.arguments;
}

// A function that may return in every case that really occurs is checked at run time instead.
static void result_check(Checker *checker, const Expression *call) {
    if (!call->callee->forgets_result || call->flags & IS_DISCARDED) return;
    report_error(checker, call->location, "this uses the value of '%s', which can end without a return",
                 call->callee->name);
    report_previous(checker, call->callee->symbol->location);
}

static void function_walk(Checker *checker, Function *function, bool is_needed);

static void call_follow(Checker *checker, const Function *caller, const Use *use, bool is_needed) {
    Function *callee = use->expression->callee;

    Location location = use->expression->location;
    // A later declaration may have made it a kernel.
    if (!call_check_callee(checker, callee, location)) return;
    if (use->lacked_prototype && callee->definition) call_revisit(checker, use->expression);
    if (is_needed) result_check(checker, use->expression);
    if (callee == caller)
        report_error(checker, location, "recursion is not supported: '%s' calls itself", callee->name);
    else if (callee->walk == WALK_INSIDE)
        report_error(checker, location, "recursion is not supported: '%s' calls '%s', which leads back to it",
                     caller->name, callee->name);
    else if (!callee->definition && is_needed)
        report_undefined(checker, checker_word(checker, callee->name), location);
    else
        function_walk(checker, callee, is_needed);
}

// A function that no kernel reaches may use names that only the host defines.
static void function_walk(Checker *checker, Function *function, bool is_needed) {
    if (function->walk != WALK_NOT_SEEN || !nesting_enter(checker, function->symbol->location)) return;
    function->walk = WALK_INSIDE;
    vec_each (use, &function->uses) {
        const Expression *expression = use->expression;
        checker->context.origin = &function->origin;
        if (expression->kind == EXPRESSION_CALL)
            call_follow(checker, function, use, is_needed);
        else if (is_needed && !expression->symbol->storage->is_defined)
            report_undefined(checker, expression->symbol->name, expression->location);
    }
    function->walk = WALK_DONE;
    nesting_leave(checker);
}

void graph_check(Checker *checker) {
    vec_each (at, &checker->program.kernels) {
        Function *kernel = *at;
        if (kernel->definition || kernel->is_template)
            function_walk(checker, kernel, true);
        else if (!checker->diagnostics->error_count)
            report_undefined(
                checker,
                checker_word(checker, arena_format(checker->arena, "%s<%s>", kernel->name, kernel->instance)),
                kernel->symbol->location);
    }
    vec_each (function, &checker->functions)
        if (!checker->cuda) function_walk(checker, *function, false);
    checker->context.origin = NULL;
}
