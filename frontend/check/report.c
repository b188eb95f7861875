// The checker's messages. Each notes the instantiations that led to it. An error inside a built-in function
// is reported at the user's call.
#include "frontend/check/checker.h"

enum { MAX_INSTANCE_NOTES = 6 };

static void instances_note(Checker *checker, const Function *function) {
    for (int count = 0; function && count < MAX_INSTANCE_NOTES; function = function->origin.function) {
        if (!function->instance) continue;
        diagnostic_note(checker->diagnostics, function->origin.location, "in the instance of '%s' for %s",
                        function->symbol->name->text, function->instance);
        count++;
    }
}

bool report_is_shown(Checker *checker) {
    bool is_shown = !checker->context.checks_names_only && !checker->diagnostics->is_closed;
    checker->diagnostics->dropping_notes |= !is_shown;
    return is_shown;
}

static void error_add(Checker *checker, Location location, const char *format, va_list arguments) {
    if (!report_is_shown(checker)) return;
    const Function *function = checker->context.function;
    const char *message = arena_vformat(checker->arena, format, arguments), *callee = NULL;
    for (; function && function->is_built_in && function->origin.location;
         function = function->origin.function) {
        location = function->origin.location;
        callee = function->symbol->name->text;
    }
    if (callee) message = arena_format(checker->arena, "in '%s': %s", callee, message);
    diagnostic_error(checker->diagnostics, location, "%s", message);
    instances_note(checker, function);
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
    if (!report_is_shown(checker)) return;
    va_list arguments;
    va_start(arguments, format);
    diagnostic_vwarning(checker->diagnostics, warning, location, format, arguments);
    va_end(arguments);
    instances_note(checker, checker->context.function);
}

void report_previous(Checker *checker, Location location) {
    if (location && !source_is_built_in(checker->diagnostics->sources, location))
        diagnostic_note(checker->diagnostics, location, "it is declared here");
}

const char *report_suggestion(Checker *checker, const Suggestion *suggestion) {
    return suggestion->best ? arena_format(checker->arena, "; did you mean '%s'?", suggestion->best) : "";
}
