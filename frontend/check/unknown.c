// Names that nothing declares or defines. Each is reported once, with the likeliest reason.
#include "frontend/check/cxx.h"
#include "frontend/preprocessor/prelude.h"

#include <fnmatch.h>

// A name of no more letters is too close to some keyword for that to mean anything.
enum { SHORT_NAME = 3 };

void report_suppress(Checker *checker, const Name *name) {
    if (!checker->context.trial) set_add(checker->arena, &checker->suppressed, name);
}

bool report_is_suppressed(const Checker *checker, const Name *name) {
    return !checker->context.trial && set_has(&checker->suppressed, name);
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
        {"@(tex[123]D*|surf[123]D*)", "textures and surfaces are not supported", true},
        {"curand*", "it needs #include <curand_kernel.h>, and a CUDA toolkit that has that header", true},
        {"cuda[A-Z]*", "the CUDA runtime is for host code", true},
        {"?(*::)@(cluster_group|this_cluster)", "clusters are not supported", true},
        {"cooperative_groups::*", "kcc has only part of cooperative groups", true},
        {"@(cub|thrust)?(::*)", "CUB and Thrust are not supported", true},
        {"@(@(at|c10|torch)::@([A-Z]*|complex)|@(AT|C10|TORCH|CUDA_KERNEL)_*)",
         "PyTorch's headers are not read", true},
        {"@(cu@(blas|fft|dnn|solver|sparse)|nccl)[A-Z]*", "the headers of CUDA's host libraries are not read",
         true},
        {"@(nvcuda|wmma)?(::*)", "wmma is not supported; use <kcc/tile.h> or inline PTX", true},
        {"@(__nv_@(fp|cvt_*fp)[468]*|__NV_@(E[2-5]M[1-3]|NOSAT|SATFINITE))",
         "it needs #include <cuda_fp8.h> or the like, and a CUDA toolkit that has that header", true},
        {"cuda::@(ceil_div|round_up|round_down)", "it needs #include <cuda/cmath>", true},
        {"cuda", "it needs its header of libcu++, such as <cuda/std/limits> or <cuda/atomic>", true},
        {"?(cuda::)@(std|cuda)::*", "kcc has only a small part of C++'s library", true},
        {"@(block|warp)_?(scan_?(exclusive_))@(sum|min|max)", "it needs #include <kcc/block.h>", true},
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

const Type *report_absent_type(Checker *checker, Location location, const char *message) {
    if (!report_is_shown(checker)) return BASIC(ERROR);
    report_error(checker, location, "%s", message);
    if (!checker->context.trial) return BASIC(ERROR);
    checker->context.trial->is_absence = true;
    checker->context.trial->is_hard = false;
    return BASIC(ERROR);
}

static void absence_report(Checker *checker, Location location, const char *name, const char *reason) {
    if (!report_is_shown(checker)) return;
    report_absent_type(checker, location,
                       arena_format(checker->arena, "'%s' is not available: %s", name, reason));
    Problem *trial = checker->context.trial;
    if (!trial) return;
    // A type that kcc lacks matches no argument, but a trait that it lacks might have.
    trial->is_hard = fnmatch("*std::@(is_*|has_*|*_[tv]|*_traits)", name, FNM_EXTMATCH) == 0;
}

void report_undefined(Checker *checker, const Name *name, Location location) {
    const char *reason = absence_explain(checker, name->text);
    if (report_is_suppressed(checker, name)) return;
    report_suppress(checker, name);
    if (reason)
        absence_report(checker, location, name->text, reason);
    else
        report_error(checker, location, "'%s' is declared, but never defined", name->text);
}

static void undeclared_explain(Checker *checker, const Token *name, const char *what) {
    const char *text = name->name->text, *reason = absence_explain(checker, text);
    const Symbol *tag = lookup_name(checker, name->name, WANT_TAG).symbol;
    if (name[-1].kind == TOKEN_LEFT_BRACKET && name[-2].kind == TOKEN_RIGHT_PAREN &&
        syntax_attribute_kind(name, true) != ATTRIBUTE_UNKNOWN) {
        report_error(checker, name->location,
                     "attributes go in one list before the whole declaration or statement");
    } else if (name->name->flags & NAME_OF_HOST) {
        report_error(checker, name->location,
                     "'%s' belongs to the host; device code can use it if it is declared __device__", text);
    } else if (set_has(&checker->defined, name->name) && !checker->context.trial) {
        report_error(checker, name->location, "'%s' is defined further down; declare it before this use",
                     text);
    } else if (reason) {
        absence_report(checker, name->location, text, reason);
    } else if (name->name->flags & NAME_AFTER_MISSING) {
        report_error(checker, name->location, "unknown %s '%s'; it may be in a header that was not found",
                     what, text);
        if (checker->context.trial && strcmp(what, "function") != 0) checker->context.trial->is_hard = true;
    } else if (tag && !checker->cuda) {
        report_error(checker, name->location, "unknown %s '%s'; did you mean '%s %s'?", what, text,
                     token_kind_text(tag->type->tag->keyword), text);
    } else {
        Suggestion suggestion = {.wanted = text};
        for (uint32_t i = checker->bindings.count; i--;) {
            const Binding *binding = checker->bindings.items[i];
            if (binding->space == SPACE_ORDINARY && binding->serial >= checker->context.visible_from)
                suggestion_offer(&suggestion, binding->name->text);
        }
        for (uint32_t i = checker->outermost.count; i--;)
            if (checker->outermost.items[i]->serial <= checker->context.visible_until)
                suggestion_offer(&suggestion, checker->outermost.items[i]->name->text);
        for (TokenKind kind = TOKEN_AUTO; kind <= TOKEN_WHILE && name->name->length > SHORT_NAME; kind++)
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
    if (checker->context.trial && !report_is_shown(checker)) return;
    report_suppress(checker, name->name);
    bool checked_names_only = checker->context.checks_names_only;
    checker->context.checks_names_only = false;
    undeclared_explain(checker, name, what);
    checker->context.checks_names_only = checked_names_only;
}

void report_no_member(Checker *checker, const SyntaxPath *path, const Scope *scope) {
    if (!report_is_shown(checker)) return;
    const Token *name = scope || !path->qualifier ? path->name : path->qualifier->name;
    const char *whole = path_spell(checker, path), *reason = absence_explain(checker, name->name->text);
    if (!reason && !(scope && scope->tag))
        reason =
            absence_explain(checker, scope ? scope_qualify(checker->arena, scope, name->name->text) : whole);
    if (reason)
        absence_report(checker, name->location, whole, reason);
    else if (scope && scope->tag)
        report_no_field(checker, scope->tag->type, name);
    else if (!scope || name->name->flags & NAME_OF_HOST)
        report_undeclared(checker, name, scope ? "name" : "namespace or class");
    else
        report_error(checker, name->location, "unknown name '%s%s'", path->qualifier ? "" : "::", whole);
}
