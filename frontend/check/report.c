// The checker's messages. Each says which instances led to it, and one about kcc's own text moves to the call
// in the user's.
#include "frontend/check/checker.h"

#include <fnmatch.h>

enum { MAX_INSTANCE_NOTES = 6 };

static void instances_note(Checker *checker, const Function *function) {
    for (int count = 0; function && count < MAX_INSTANCE_NOTES; function = function->origin.function) {
        if (!function->instance) continue;
        diagnostic_note(checker->diagnostics, function->origin.location, "in the instance of '%s' for %s",
                        function->symbol->name->text, function->instance);
        count++;
    }
}

bool report_is_heard(Checker *checker) {
    bool is_heard = !checker->context.is_proofreading && !checker->diagnostics->is_closed;
    checker->diagnostics->dropping_notes |= !is_heard;
    return is_heard;
}

static void error_add(Checker *checker, Location location, const char *format, va_list arguments) {
    if (!report_is_heard(checker)) return;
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
    if (!report_is_heard(checker)) return;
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

void report_excuse(Checker *checker, const Name *name) {
    map_enter_pointer(checker->arena, &checker->excused, name)->value = checker;
}

bool report_is_excused(const Checker *checker, const Name *name) {
    return map_find_pointer(&checker->excused, name);
}

// Why a well-known name is missing, or what the language has in its place.
static const char *absence_explain(const Checker *checker, const char *name) {
    static const struct {
        const char *pattern, *reason;
        bool in_cuda;
    } absences[] = {
        {"?(__builtin_)@(malloc|calloc|realloc|free|aligned_alloc|alloca|strdup)", "kernels have no heap",
         true},
        {"?(__builtin_)va_@(list|start|arg|end|copy)", "variadic functions are not supported", true},
        {"@(setjmp|longjmp|jmp_buf)", "non-local jumps are not supported", true},
        {"@(FILE|stdin|stdout|stderr|fopen|fclose|fprintf|fputs|fputc|fflush|fread|fwrite|?(f)scanf|getchar)",
         "kernels have no files; use printf", true},
        {"?(__builtin_)?(v)s?(n)printf", "a kernel can print, but not format a string", true},
        {"?(_)exit", "a kernel cannot end the program; return from it, or call abort", true},
        {"__@(u|)int128?(_t)", "128-bit integers are not supported", true},
        {"@(tex[123]D*|surf[123]D*|cuda@(Texture|Surface)Object_t)",
         "textures and surfaces are not supported", true},
        {"curand*", "cuRAND's device functions are not supported", true},
        {"cuda[A-Z]*", "the CUDA runtime is for host code", true},
        {"@(coalesced_@(group|threads)|@(labeled|binary)_partition|cluster_group|this_cluster)",
         "of cooperative groups, only the grid, the block and tiles are supported", true},
        {"__@(global|device|shared|constant)__",
         "it is CUDA's; use [kernel], [shared] or [constant], or name the file .cu", false},
        {"__syncthreads", "it is CUDA's; use sync_threads, or name the file .cu", false},
        {"atomic@(Add|Sub|Min|Max|And|Or|Xor|Inc|Dec|Exch|CAS)",
         "it is CUDA's; use atomic_add and its kin, or name the file .cu", false},
    };
    for (size_t i = 0; i < COUNT_OF(absences); i++)
        if ((absences[i].in_cuda || !checker->cuda) && fnmatch(absences[i].pattern, name, FNM_EXTMATCH) == 0)
            return absences[i].reason;
    return NULL;
}

void report_undefined(Checker *checker, const Name *name, Location location) {
    const char *reason = absence_explain(checker, name->text);
    if (report_is_excused(checker, name)) return;
    report_excuse(checker, name);
    if (reason)
        report_error(checker, location, "'%s' is not available: %s", name->text, reason);
    else
        report_error(checker, location, "'%s' is declared, but never defined", name->text);
}

static void undeclared_explain(Checker *checker, const Token *name, const char *what) {
    const char *text = name->name->text, *reason = absence_explain(checker, text);
    const Binding *tag = scope_visible(checker, name->name->tag);
    if (name[-1].kind == TOKEN_LEFT_BRACKET && name[-2].kind == TOKEN_RIGHT_PAREN &&
        syntax_attribute_kind(name, true) != ATTRIBUTE_UNKNOWN) {
        report_error(checker, name->location,
                     "attributes go in one list before the whole declaration or statement");
    } else if (preprocessor_is_host_name(name->name)) {
        report_error(checker, name->location,
                     "'%s' belongs to the host; device code can use it if it is declared __device__", text);
    } else if (map_find_pointer(&checker->defined, name->name)) {
        report_error(checker, name->location, "'%s' is defined further down; declare it before this use",
                     text);
    } else if (reason) {
        report_error(checker, name->location, "'%s' is not available: %s", text, reason);
    } else if (tag) {
        report_error(checker, name->location, "unknown %s '%s'; did you mean '%s %s'?", what, text,
                     token_kind_text(tag->symbol->type->tag->keyword), text);
    } else {
        Suggestion suggestion = {.wanted = text};
        for (uint32_t i = checker->bindings.count; i--;) {
            Binding *binding = checker->bindings.items[i];
            if (!binding->is_tag && scope_visible(checker, binding) == binding)
                suggestion_offer(&suggestion, binding->name->text);
        }
        for (TokenKind kind = TOKEN_AUTO; kind <= TOKEN_WHILE; kind++)
            suggestion_offer(&suggestion, token_kind_text(kind));
        builtin_suggest(&suggestion);
        preprocessor_suggest(checker->cuda, &suggestion);
        const char *advice = report_suggestion(checker, &suggestion);
        if (checker->context.in_parameters && !checker->cuda && strcmp(what, "name") == 0)
            advice = "; to bind an extent, a name must stand alone in some parameter's brackets";
        report_error(checker, name->location, "unknown %s '%s'%s", what, text, advice);
    }
}

void report_undeclared(Checker *checker, const Token *name, const char *what) {
    if (report_is_excused(checker, name->name) || checker->diagnostics->is_closed) return;
    report_excuse(checker, name->name);
    bool was_proofreading = checker->context.is_proofreading;
    checker->context.is_proofreading = false;
    undeclared_explain(checker, name, what);
    checker->context.is_proofreading = was_proofreading;
}

void report_limit(Checker *checker, Location location, const char *message) {
    bool was_proofreading = checker->context.is_proofreading;
    checker->context.is_proofreading = false;
    report_error(checker, location, "%s", message);
    checker->context.is_proofreading = was_proofreading;
    checker->diagnostics->is_closed = true;
}

bool steps_take(Checker *checker, uint64_t count, Location location) {
    if (checker->diagnostics->is_closed) return false;
    if (count > LIMIT_CHECKING - checker->step_count) {
        report_limit(checker, location, OVER_LIMIT(CHECKING));
        return false;
    }
    checker->step_count += (uint32_t)count;
    return true;
}

bool nesting_enter(Checker *checker, Location location) {
    if (checker->nesting == LIMIT_NESTING) report_limit(checker, location, OVER_LIMIT(NESTING));
    if (!steps_take(checker, 1, location)) return false;
    checker->nesting++;
    return true;
}
