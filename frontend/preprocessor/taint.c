// Doubt starts where a condition after a missing header tests a name that nothing defined. It covers every
// group of that conditional, and passes to the macros that those groups set, to the tokens that such macros
// give, and to the conditions that test them.
#include "frontend/preprocessor/state.h"
#include "support/set.h"

#include <fnmatch.h>

static void token_doubt(Preprocessor *pp, const Doubt *doubt, bool follows_whole) {
    Doubts *doubts = &pp->doubts;
    DoubtfulTokens *tokens = &doubts->tokens;
    if (tokens->count && vec_last(tokens).index == doubts->token_count && vec_last(tokens).doubt == doubt)
        tokens->count--;
    vec_push(pp->arena, tokens, (DoubtfulToken){doubts->token_count, follows_whole, doubt});
}

static void name_doubt(Preprocessor *pp, Name *name, const Doubt *doubt) {
    name = name_of_user(name);
    name->flags |= NAME_IN_DOUBT;
    map_enter_pointer(pp->arena, &pp->doubts.names, name)->value = (void *)doubt;
}

static const Doubt *group_doubt(const Preprocessor *pp) {
    return pp->conditions.count ? vec_last(&pp->conditions).inherited_doubt : NULL;
}

void doubt_header_missing(Preprocessor *pp, const char *header, Location location) {
    pp->doubts.missing = arena_copy(pp->arena, &(Doubt){.header = header, location}, sizeof(Doubt));
    pp->doubts.settled = (Map){0};
    token_doubt(pp, pp->doubts.missing, true);
}

static bool is_compilers_own(const Name *name) {
    static const char pattern[] =
        "@(?(_)WIN@(32|64)|_MSC_*|_M_@(X64|IX86|ARM64)|_OPENMP|_OPENACC|_AIX|__has_*|__cpp_*|"
        "__@(APPLE|MACH|ANDROID|CYGWIN|MINGW|FreeBSD|NetBSD|OpenBSD|WIN32|clang|llvm|INTEL|ICC|PGI|"
        "NVCOMPILER|IBM|"
        "CUDA_ARCH|CUDACC|HIP|SYCL|OPENCL|STDC|SSE|AVX|ARM_|arm|aarch64|i386|powerpc|PPC|riscv)*)";
    return fnmatch(pattern, name->text, FNM_EXTMATCH) == 0;
}

void doubt_name_tested(Preprocessor *pp, const Token *name, bool is_defined) {
    Doubts *doubts = &pp->doubts;
    if (!doubts->missing || doubts->test) return;
    if (name->name->flags & NAME_IN_DOUBT)
        doubt_name_used(pp, name->name);
    else if (!is_defined && !vec_last(&pp->files).contents->built_in &&
             !map_find_pointer(&doubts->settled, name->name) && !is_compilers_own(name->name))
        doubts->test = arena_copy(
            pp->arena,
            &(Doubt){doubts->missing->header, doubts->missing->inclusion, name->name, name->location},
            sizeof(Doubt));
}

void doubt_name_used(Preprocessor *pp, const Name *name) {
    *(pp->in_condition ? &pp->doubts.test : &pp->doubts.pending) = map_find_pointer(&pp->doubts.names, name);
}

void doubt_name_set(Preprocessor *pp, Name *name) {
    if (!pp->doubts.missing) return;
    name->flags &= ~NAME_IN_DOUBT;
    set_add(pp->arena, &pp->doubts.settled, name);
    if (group_doubt(pp)) name_doubt(pp, name, group_doubt(pp));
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

const Doubt *doubt_condition_finish(Preprocessor *pp, bool opens_file) {
    const Doubt *doubt = pp->doubts.test;
    pp->doubts.test = NULL;
    pp->doubts.skipped = (SkippedText){0};
    return doubt && !is_guard(pp, doubt->name, opens_file) ? doubt : NULL;
}

static void records_doubt(Preprocessor *pp, const Doubt *doubt) {
    static const char *const words[] = {"struct", "union", "class"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        name_doubt(pp, name_intern(pp->names, words[i], strlen(words[i])), doubt);
}

void doubt_packing_set(Preprocessor *pp) {
    if (group_doubt(pp)) records_doubt(pp, group_doubt(pp));
}

static void directive_skipped(Preprocessor *pp, const Doubt *doubt, const Token *word, const Token *operand) {
    bool sets = token_is_word(word, "define") || token_is_word(word, "undef");
    if (sets && operand->kind == TOKEN_IDENTIFIER) name_doubt(pp, operand->name, doubt);
    if (token_is_word(word, "pragma") && token_is_word(operand, "pack")) records_doubt(pp, doubt);
    if (token_is_word(word, "include")) token_doubt(pp, doubt, true);
}

static bool is_boundary(TokenKind kind) {
    return kind == TOKEN_SEMICOLON || kind == TOKEN_LEFT_BRACE || kind == TOKEN_RIGHT_BRACE;
}

// A function that is declared there might be a better overload than those that remain. Its name comes after a
// type and before a parenthesis, and is no attribute's.
static void token_skipped(Preprocessor *pp, const Doubt *doubt, const Token *token) {
    SkippedText *text = &pp->doubts.skipped;
    TokenKind kind = token->kind;
    if (kind == TOKEN_IDENTIFIER && !token_is_word(token, "return") && !token_is_word(token, "else")) {
        text->type = text->name;
        text->name = token->name;
        return;
    }
    if ((kind == TOKEN_STAR || kind == TOKEN_AMPERSAND) && !text->in_expression) return;
    if (kind == TOKEN_LEFT_PAREN && !text->depth && text->type && fnmatch("__*__", text->name->text, 0) != 0)
        name_doubt(pp, text->name, doubt);
    *text = (SkippedText){text->depth + (kind == TOKEN_LEFT_BRACE) - (kind == TOKEN_RIGHT_BRACE),
                          .in_expression = !is_boundary(kind)};
}

void doubt_line_skipped(Preprocessor *pp, const Doubt *doubt, const Tokens *line) {
    const Token *tokens = line->items;
    if (tokens->kind == TOKEN_HASH) {
        if (line->count > 2) directive_skipped(pp, doubt, tokens + 1, tokens + 2);
        return;
    }
    vec_each (token, line) token_skipped(pp, doubt, token);
    token_doubt(pp, doubt, is_boundary(vec_last(line).kind));
}

void doubt_token_output(Preprocessor *pp, const Token *token) {
    Doubts *doubts = &pp->doubts;
    const Doubt *doubt = doubts->pending ? doubts->pending : group_doubt(pp);
    if (doubt) token_doubt(pp, doubt, false);
    if (token->kind == TOKEN_IDENTIFIER && !token->name->is_built_in)
        token->name->flags |= NAME_AFTER_MISSING;
    if (doubts->pending && !frames_hold_tokens(pp)) doubts->pending = NULL;
}
