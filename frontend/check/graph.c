// What only the whole call graph shows: recursion, and calls of functions that are never defined.
#include "frontend/check/checker.h"

// A call that came before any prototype is converted once the definition is known.
static void call_revisit(Checker *checker, Expression *call) {
    CallSite site = {
        .name = call->callee->symbol->name->text, .location = call->location, .arguments = call->arguments};
    if (call_bind(checker, &site, call->callee)) call->arguments = site.arguments;
}

static void function_walk(Checker *checker, Function *function, bool is_needed) {
    if (function->walk != WALK_NOT_SEEN || !nesting_enter(checker, function->symbol->location)) return;
    function->walk = WALK_INSIDE;
    vec_each (call, &function->calls) {
        Function *callee = call->expression->callee;
        const Name *name = callee->symbol->name;
        Location location = call->expression->location;
        checker->context.function = function;
        if (call->lacked_prototype && callee->definition) call_revisit(checker, call->expression);
        if (callee == function)
            report_error(checker, location, "recursion is not supported: '%s' calls itself", name->text);
        else if (callee->walk == WALK_INSIDE)
            report_error(checker, location,
                         "recursion is not supported: '%s' calls '%s', which leads back to it",
                         function->symbol->name->text, name->text);
        else if (!callee->definition && is_needed) report_undefined(checker, name, location);
        else
            function_walk(checker, callee, is_needed);
    }
    function->walk = WALK_DONE;
    nesting_leave(checker);
}

void graph_check(Checker *checker) {
    vec_each (kernel, &checker->program.kernels) function_walk(checker, *kernel, true);
    vec_each (function, &checker->functions) function_walk(checker, *function, false);
    checker->context.function = NULL;
}
