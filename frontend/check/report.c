// The checker's messages. Each notes the instantiations that led to it. An error inside a built-in function
// is reported at the user's call.
//
// In a trial the first error is kept as a problem instead. That is how C++ asks whether a template fits, and
// how a declaration that no kernel turns out to use may hold what kcc cannot compile.
#include "frontend/check/checker.h"

enum { MAX_INSTANCE_NOTES = 6 };

static void instance_note(Checker *checker, const Origin *origin) {
    if (origin->arguments && *origin->arguments)
        diagnostic_note(checker->diagnostics, origin->location, "in the instance of '%s' for %s",
                        origin->name, origin->arguments);
    else
        diagnostic_note(checker->diagnostics, origin->location, "in '%s'", origin->name);
}

// Of a long chain, the first few and the last.
static void instances_note(Checker *checker, const Origin *origin) {
    const Origin *last = NULL;
    for (int count = 0; origin; origin = origin->outer) {
        if (!origin->is_instance || origin->is_built_in ||
            source_is_built_in(checker->diagnostics->sources, origin->location))
            continue;
        last = count++ < MAX_INSTANCE_NOTES - 1 ? NULL : origin;
        if (!last) instance_note(checker, origin);
    }
    if (last) instance_note(checker, last);
}

bool report_is_shown(Checker *checker) {
    const Problem *trial = checker->context.trial;
    bool is_shown = !checker->context.checks_names_only && !checker->diagnostics->is_closed;
    checker->diagnostics->dropping_notes |= !is_shown || trial;
    return is_shown && !(trial && trial->message);
}

static void error_show(Checker *checker, Location location, const char *message, const Origin *origin) {
    const char *callee = NULL;
    for (; origin && origin->location &&
           (origin->is_built_in || source_is_built_in(checker->diagnostics->sources, location));
         origin = origin->outer) {
        location = origin->location;
        callee = origin->name;
    }
    if (callee) message = arena_format(checker->arena, "in '%s': %s", callee, message);
    diagnostic_error(checker->diagnostics, location, "%s", message);
}

// What kcc refuses may be valid C++, so it does not show that a template does not fit.
static bool is_refusal(const char *message) { return strstr(message, " not supported"); }

static void error_add(Checker *checker, Location location, const char *format, va_list arguments) {
    if (!report_is_shown(checker)) return;
    const Origin *origin = checker->context.origin;
    const char *message = arena_vformat(checker->arena, format, arguments);
    if (checker->context.trial) {
        *checker->context.trial =
            (Problem){location, message, .is_hard = is_refusal(message), .origin = origin};
        return;
    }
    error_show(checker, location, message, origin);
    instances_note(checker, origin);
}

Problem *trial_begin(Checker *checker, Problem *problem) {
    Problem *outer = checker->context.trial;
    checker->context.trial = problem;
    return outer;
}

bool trial_end(Checker *checker, Problem *outer) {
    bool is_clean = !checker->context.trial->message;
    checker->context.trial = outer;
    return is_clean && !checker->diagnostics->is_closed;
}

bool substitution_end(Checker *checker, Problem *outer) {
    const Problem *problem = checker->context.trial;
    bool is_clean = trial_end(checker, outer);
    if (problem->is_hard && !checker->context.has_placeholders) report_problem(checker, problem, 0);
    return is_clean;
}

const Problem *problem_keep(Checker *checker, const Problem *problem) {
    if (!problem->message) return NULL;
    Problem *kept = arena_copy(checker->arena, problem, sizeof *problem);
    kept->is_hard |= !problem->is_absence;
    return checker->last_problem = kept;
}

bool report_problem(Checker *checker, const Problem *problem, Location use) {
    if (!problem) return false;
    Problem *trial = checker->context.trial;
    if (trial) {
        if (report_is_shown(checker)) *trial = *problem;
    } else if (report_is_shown(checker) && !set_has(&checker->shown, problem->message)) {
        set_add(checker->arena, &checker->shown, problem->message);
        const Origin *origin = problem->origin ? problem->origin : checker->context.origin;
        error_show(checker, problem->location, problem->message, origin);
        if (use && !problem->origin) diagnostic_note(checker->diagnostics, use, "it is needed here");
        instances_note(checker, origin);
    } else {
        checker->diagnostics->dropping_notes = true;
    }
    return true;
}

Expression *report_error(Checker *checker, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_add(checker, location, format, arguments);
    va_end(arguments);
    return &checker->error;
}

const Type *report_type_error(Checker *checker, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_add(checker, location, format, arguments);
    va_end(arguments);
    return BASIC(ERROR);
}

void report_warning(Checker *checker, Warning warning, Location location, const char *format, ...) {
    if (!report_is_shown(checker) || checker->context.trial) return;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_vwarning(checker->diagnostics, warning, location, format, arguments);
    va_end(arguments);
    instances_note(checker, checker->context.origin);
}

void report_previous(Checker *checker, Location location) {
    if (location && !source_is_built_in(checker->diagnostics->sources, location))
        diagnostic_note(checker->diagnostics, location, "it is declared here");
}

const char *report_suggestion(Checker *checker, const Suggestion *suggestion) {
    return suggestion->best ? arena_format(checker->arena, "; did you mean '%s'?", suggestion->best) : "";
}
