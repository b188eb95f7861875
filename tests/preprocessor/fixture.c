#include "tests/preprocessor/fixture.h"

Arena *fixture_arena(void) {
    static Arena arena;
    return &arena;
}

static const char *tokens_spell(const Token **token, TokenKind end) {
    Text text = {.arena = fixture_arena()};
    for (; (*token)->kind != end; ++*token)
        text_format(&text, "%s%s", text.length ? " " : "", token_text(*token));
    ++*token;
    return text_string(&text);
}

Outcome fixture_run(PreprocessorOptions options) {
    Arena *arena = fixture_arena();
    Sources *sources = arena_new(arena, Sources);
    Names names = {.arena = sources->arena = arena};
    Outcome outcome = {.diagnostics = arena_new(arena, Diagnostics)};
    *outcome.diagnostics = (Diagnostics){.sources = sources, .text = {.arena = arena}};
    if (!options.path) options.path = "test.kc";
    if (options.text && !options.length) options.length = strlen(options.text);
    outcome.preprocessed = frontend_preprocess(&options, &names, outcome.diagnostics);
    const Token *token = outcome.preprocessed.tokens.items;
    outcome.prelude = tokens_spell(&token, TOKEN_PRELUDE_END);
    outcome.first = token;
    outcome.source = tokens_spell(&token, TOKEN_END);
    outcome.messages = text_string(&outcome.diagnostics->text);
    return outcome;
}

const char *text_repeat(const char *text, size_t count) {
    Text result = {.arena = fixture_arena()};
    while (count--) text_add(&result, text);
    return text_string(&result);
}
