// Names that nothing declares or defines. Each is reported once, with the likeliest reason.
#include "frontend/check/checker.h"
#include "frontend/preprocessor/prelude.h"

#include <fnmatch.h>

void report_suppress(Checker *checker, const Name *name) {
    set_add(checker->arena, &checker->suppressed, name);
}

bool report_is_suppressed(const Checker *checker, const Name *name) {
    return set_has(&checker->suppressed, name);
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
    if (report_is_suppressed(checker, name)) return;
    report_suppress(checker, name);
    if (reason)
        report_error(checker, location, "'%s' is not available: %s", name->text, reason);
    else
        report_error(checker, location, "'%s' is declared, but never defined", name->text);
}

static void undeclared_explain(Checker *checker, const Token *name, const char *what) {
    const char *text = name->name->text, *reason = absence_explain(checker, text);
    const Binding *tag = scope_find_tag(checker, name->name);
    if (name[-1].kind == TOKEN_LEFT_BRACKET && name[-2].kind == TOKEN_RIGHT_PAREN &&
        syntax_attribute_kind(name, true) != ATTRIBUTE_UNKNOWN) {
        report_error(checker, name->location,
                     "attributes go in one list before the whole declaration or statement");
    } else if (name->name->flags & NAME_OF_HOST) {
        report_error(checker, name->location,
                     "'%s' belongs to the host; device code can use it if it is declared __device__", text);
    } else if (set_has(&checker->defined, name->name)) {
        report_error(checker, name->location, "'%s' is defined further down; declare it before this use",
                     text);
    } else if (reason) {
        report_error(checker, name->location, "'%s' is not available: %s", text, reason);
    } else if (name->name->flags & NAME_AFTER_MISSING) {
        report_error(checker, name->location, "unknown %s '%s'; it may be in a header that was not found",
                     what, text);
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
        prelude_suggest(checker->cuda, &suggestion);
        const char *advice = report_suggestion(checker, &suggestion);
        if (checker->context.in_parameters && !checker->cuda && strcmp(what, "name") == 0)
            advice = "; to bind an extent, a name must stand alone in some parameter's brackets";
        report_error(checker, name->location, "unknown %s '%s'%s", what, text, advice);
    }
}

void report_undeclared(Checker *checker, const Token *name, const char *what) {
    if (report_is_suppressed(checker, name->name) || checker->diagnostics->is_closed) return;
    report_suppress(checker, name->name);
    bool checked_names_only = checker->context.checks_names_only;
    checker->context.checks_names_only = false;
    undeclared_explain(checker, name, what);
    checker->context.checks_names_only = checked_names_only;
}
