// Taint starts where a condition after a missing header tests a name that nothing defined. It covers every
// group of that conditional, and passes to the macros that those groups set, to the tokens that such macros
// give, and to the conditions that test them.
#include "frontend/preprocessor/state.h"
#include "support/set.h"

#include <fnmatch.h>

static void token_taint(Preprocessor *pp, const Taint *taint, bool follows_whole) {
    TaintState *taints = &pp->taints;
    TaintedTokens *tokens = &taints->tokens;
    if (tokens->count && vec_last(tokens).index == taints->token_count && vec_last(tokens).taint == taint)
        tokens->count--;
    vec_push(pp->arena, tokens, (TaintedToken){taints->token_count, follows_whole, taint});
}

static void name_taint(Preprocessor *pp, Name *name, const Taint *taint) {
    name = name_of_user(name);
    name->flags |= NAME_TAINTED;
    map_enter_pointer(pp->arena, &pp->taints.names, name)->value = (void *)taint;
}

static const Taint *group_taint(const Preprocessor *pp) {
    return pp->conditions.count ? vec_last(&pp->conditions).inherited_taint : NULL;
}

void taint_header_missing(Preprocessor *pp, const char *header, Location location) {
    pp->taints.missing = arena_copy(pp->arena, &(Taint){.header = header, location}, sizeof(Taint));
    pp->taints.assigned = (Map){0};
    token_taint(pp, pp->taints.missing, true);
}

void taint_header_unread(Preprocessor *pp, const char *header, const char *macros, Location location) {
    vec_each (earlier, &pp->taints.unread)
        if (strcmp(earlier->macros, macros) == 0) return;
    vec_push(pp->arena, &pp->taints.unread, (Taint){header, location, .macros = macros});
}

static bool is_predefined_by_compilers(const Name *name) {
    static const char pattern[] =
        "@(?(_)WIN@(32|64)|_MSC_*|_M_@(X64|IX86|ARM64)|_OPENMP|_OPENACC|_AIX|__has_*|__cpp_*|"
        "__@(APPLE|MACH|ANDROID|CYGWIN|MINGW|FreeBSD|NetBSD|OpenBSD|WIN32|clang|llvm|INTEL|ICC|PGI|"
        "NVCOMPILER|IBM|CUDA_ARCH|CUDACC|HIP|SYCL|OPENCL|STDC|SSE|AVX|ARM_|arm|aarch64|i386|"
        "powerpc|PPC|riscv)*)";
    return fnmatch(pattern, name->text, FNM_EXTMATCH) == 0;
}

// The header that could have defined the name, or NULL.
static const Taint *definer_find(const TaintState *taints, const Name *name) {
    vec_each (library, &taints->unread)
        if (fnmatch(library->macros, name->text, FNM_EXTMATCH) == 0) return library;
    return taints->missing && !is_predefined_by_compilers(name) ? taints->missing : NULL;
}

void taint_name_tested(Preprocessor *pp, const Token *name, bool is_defined) {
    TaintState *taints = &pp->taints;
    if (!taint_is_tracked(taints) || taints->test) return;
    if (name->name->flags & NAME_TAINTED) {
        taint_name_used(pp, name->name);
        return;
    }
    if (is_defined || vec_last(&pp->files).contents->built_in ||
        map_find_pointer(&taints->assigned, name->name))
        return;
    const Taint *definer = definer_find(taints, name->name);
    if (definer)
        taints->test = arena_copy(
            pp->arena,
            &(Taint){definer->header, definer->inclusion, name->name, name->location, definer->macros},
            sizeof(Taint));
}

void taint_name_used(Preprocessor *pp, const Name *name) {
    *(pp->in_condition ? &pp->taints.test : &pp->taints.pending) = map_find_pointer(&pp->taints.names, name);
}

void taint_name_set(Preprocessor *pp, Name *name) {
    if (!taint_is_tracked(&pp->taints)) return;
    name->flags &= ~NAME_TAINTED;
    set_add(pp->arena, &pp->taints.assigned, name);
    if (group_taint(pp)) name_taint(pp, name, group_taint(pp));
}

// Takes the `#` and the word of a directive, if the next line is one.
static Token directive_read(Lexer *lexer) {
    if (lexer_next(lexer).kind != TOKEN_HASH) return (Token){0};
    lexer->in_directive = true;
    return lexer_next(lexer);
}

// Whether `#define NAME` comes next and then more text, as in a header's guard: had the missing header
// defined it, it would have done so by including the same text.
static bool is_guard(Preprocessor *pp, const Name *name, bool opens_file) {
    Lexer ahead = *current_lexer(pp);
    Token word = directive_read(&ahead);
    if (!token_is_word(&word, "define") || lexer_next(&ahead).name != name) return false;
    Token value = lexer_next(&ahead);
    bool is_empty = value.kind == TOKEN_NEWLINE;
    if (!is_empty && (strcmp(token_text(&value), "1") != 0 || lexer_next(&ahead).kind != TOKEN_NEWLINE))
        return false;
    word = directive_read(&ahead);
    if (token_is_word(&word, "endif")) return false;
    return (is_empty && opens_file) ||
           fnmatch("*_@(H|HH|HPP|CU|CUH|INCLUDED)*(_)", name->text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

const Taint *taint_condition_finish(Preprocessor *pp, bool opens_file) {
    const Taint *taint = pp->taints.test;
    pp->taints.test = NULL;
    pp->taints.skipped = (SkippedText){0};
    return taint && !is_guard(pp, taint->name, opens_file) ? taint : NULL;
}

static void records_taint(Preprocessor *pp, const Taint *taint) {
    static const char *const words[] = {"struct", "union", "class"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        name_taint(pp, name_intern(pp->names, words[i], strlen(words[i])), taint);
}

void taint_packing_set(Preprocessor *pp) {
    if (group_taint(pp)) records_taint(pp, group_taint(pp));
}

static void directive_skipped(Preprocessor *pp, const Taint *taint, const Token *word, const Token *operand) {
    bool sets = token_is_word(word, "define") || token_is_word(word, "undef");
    if (sets && operand->kind == TOKEN_IDENTIFIER) name_taint(pp, operand->name, taint);
    if (token_is_word(word, "pragma") && token_is_word(operand, "pack")) records_taint(pp, taint);
    if (token_is_word(word, "include")) token_taint(pp, taint, true);
}

static bool is_boundary(TokenKind kind) {
    return kind == TOKEN_SEMICOLON || kind == TOKEN_LEFT_BRACE || kind == TOKEN_RIGHT_BRACE;
}

// A function that is declared in a skipped group might be a better overload than those that remain. Its name
// comes after a type and before a parenthesis, and is no attribute's.
static void token_skipped(Preprocessor *pp, const Taint *taint, const Token *token) {
    SkippedText *text = &pp->taints.skipped;
    TokenKind kind = token->kind;
    if (kind == TOKEN_IDENTIFIER && !token_is_word(token, "return") && !token_is_word(token, "else")) {
        text->type = text->name;
        text->name = token->name;
        return;
    }
    if ((kind == TOKEN_STAR || kind == TOKEN_AMPERSAND) && !text->in_expression) return;
    if (kind == TOKEN_LEFT_PAREN && !text->depth && text->type && fnmatch("__*__", text->name->text, 0) != 0)
        name_taint(pp, text->name, taint);
    *text = (SkippedText){text->depth + (kind == TOKEN_LEFT_BRACE) - (kind == TOKEN_RIGHT_BRACE),
                          .in_expression = !is_boundary(kind)};
}

void taint_line_skipped(Preprocessor *pp, const Taint *taint, const Tokens *line) {
    const Token *tokens = line->items;
    if (tokens->kind == TOKEN_HASH) {
        if (line->count > 2) directive_skipped(pp, taint, tokens + 1, tokens + 2);
        return;
    }
    vec_each (token, line) token_skipped(pp, taint, token);
    token_taint(pp, taint, is_boundary(vec_last(line).kind));
}

void taint_token_output(Preprocessor *pp, const Token *token) {
    TaintState *taints = &pp->taints;
    const Taint *taint = taints->pending ? taints->pending : group_taint(pp);
    if (taint) token_taint(pp, taint, false);
    if (taints->missing && token->kind == TOKEN_IDENTIFIER && !token->name->is_built_in)
        token->name->flags |= NAME_AFTER_MISSING;
    if (taints->pending && !frames_hold_tokens(pp)) taints->pending = NULL;
}
