// Translation phases 1 to 4: from the options to the source's fully expanded tokens.
#include "frontend/preprocessor/state.h"

#include <string.h>

static Name *word_intern(Names *names, const char *word) { return name_intern(names, word, strlen(word)); }

// Exempts a word from hygiene: the user's text and the built-in text share its Name.
static Name *word_share(Names *names, const char *word) {
    Name *name = word_intern(names, word);
    return name->counterpart = name;
}

static void keywords_enter(Names *names, bool cuda) {
    static const struct {
        char text[30];
        uint8_t kind;
        bool is_cxx;
    } keywords[] = {
#define TOKEN(id, description)
#define KEYWORD(id, spelling) {spelling, TOKEN_##id, false},
#define CXX_KEYWORD(id, spelling) {spelling, TOKEN_##id, true},
#define ALIAS KEYWORD
#define CXX_ALIAS CXX_KEYWORD
#include "frontend/lexer/tokens.def"
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (cuda || !keywords[i].is_cxx) word_intern(names, keywords[i].text)->keyword = keywords[i].kind;
    if (cuda) word_intern(names, "restrict")->keyword = 0; // C++ has no such keyword
}

static void computed_macro_define(Preprocessor *pp, const char *word, MacroKind kind) {
    Macro *macro = arena_new(pp->arena, Macro);
    *macro = (Macro){.kind = kind, .name = word_share(pp->names, word)};
    macro_set(macro->name, macro);
}

Preprocessor preprocessor_make(const PreprocessorOptions *options, const Library *library, Names *names,
                               Diagnostics *diagnostics) {
    Preprocessor pp = {
        .options = options,
        .library = library,
        .arena = names->arena,
        .names = names,
        .diagnostics = diagnostics,
        .scratch = {.arena = names->arena},
        .defined = word_share(names, "defined"),
        .pragma_operator = word_share(names, "_Pragma"),
        .va_args = word_share(names, "__VA_ARGS__"),
        .va_opt = word_share(names, "__VA_OPT__"),
    };
    keywords_enter(names, options->cuda);
    // The macros by which users configure the built-in headers.
    static const char *const settings[] = {"NDEBUG", "KCC_OPERATION", "KCC_COMBINE"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) word_share(names, settings[i]);
    computed_macro_define(&pp, "__FILE__", MACRO_FILE);
    computed_macro_define(&pp, "__LINE__", MACRO_LINE);
    computed_macro_define(&pp, "__COUNTER__", MACRO_COUNTER);
    computed_macro_define(&pp, "__KCC_ARCH__", MACRO_KCC_ARCH);
    computed_macro_define(&pp, "__KCC_ARCH_SUFFIX__", MACRO_KCC_ARCH_SUFFIX);
    computed_macro_define(&pp, "__has_include", MACRO_HAS_INCLUDE);
    if (options->cuda) computed_macro_define(&pp, "__CUDA_ARCH__", MACRO_CUDA_ARCH);
    SourceFile *file =
        source_add_file(diagnostics->sources, "<built-in>", library->prelude, library->prelude_length);
    file->built_in = true;
    pp.result.library_start = file->start;
    return pp;
}

void preprocessor_stop(Preprocessor *pp, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!pp->stopped) diagnostic_verror(pp->diagnostics, location, format, arguments);
    va_end(arguments);
    pp->stopped = true;
}

// Each definition is a file of its own, so that none can run on into the next.
static void definition_run(Preprocessor *pp, const char *definition) {
    if (strpbrk(definition, "\r\n")) {
        preprocessor_stop(pp, 0, "the definition '%s' must be on one line", definition);
        return;
    }
    int length = (int)strcspn(definition, "=");
    text_open(pp, "<command line>",
              arena_format(pp->arena, "#define %.*s %s", length, definition,
                           definition[length] ? definition + length + 1 : "1"));
    token_next(pp);
    pp->files.count = 0;
}

static void token_measure(Preprocessor *pp, const Token *token, uint32_t count) {
    if (token->kind == TOKEN_END) return;
    if (count == LIMIT_TOKENS) preprocessor_stop(pp, token->location, "%s", OVER_LIMIT(TOKENS));
    if (token->name && token->name->length > LIMIT_NAME && token->kind != TOKEN_STRING)
        preprocessor_stop(pp, token->location, "%s", OVER_LIMIT(NAME));
}

Tokens preprocessor_run(Preprocessor *pp) {
    for (size_t i = 0; i < pp->options->define_count; i++) definition_run(pp, pp->options->defines[i]);
    source_open(pp);
    Tokens tokens = {0};
    if (!pp->stopped) {
        size_t most = vec_last(&pp->files).contents->length / 2; // dense code has a token for every two bytes
        vec_reserve(pp->arena, &tokens, most < LIMIT_TOKENS ? (uint32_t)most : LIMIT_TOKENS + 1);
    }
    // `assert` needs no header, so neither does turning it off.
    if (!pp->stopped && word_intern(pp->names, "NDEBUG")->macro)
        header_open(pp, header_built_in(pp, "assert.h"), 0);
    // nvcc includes this before every file.
    if (pp->options->cuda) pp->included_groups |= library_header(pp->library, "cuda_runtime.h").groups;
    for (;;) {
        Token token = token_next(pp);
        if (token.kind == TOKEN_IDENTIFIER) {
            if (token.name == pp->pragma_operator) {
                pragma_operator_run(pp, token.location);
                continue;
            }
            if (token.name->keyword) token.kind = token.name->keyword;
            if (token_is_class_key(&token)) token.packing = pp->packing;
        }
        token_measure(pp, &token, tokens.count);
        if (taint_is_tracked(&pp->taints)) taint_token_output(pp, &token);
        vec_push(pp->arena, &tokens, token);
        pp->taints.token_count = tokens.count;
        if (token.kind == TOKEN_END) return tokens;
    }
}
