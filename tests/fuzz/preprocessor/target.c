// Fuzzes the preprocessor in both dialects. The byte 0x1C, ASCII's file separator, splits an input into the
// source, three headers and a -D option.
#include "frontend/frontend.h"
#include "support/limits.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/no_files.h"

typedef struct Run {
    Arena arena;
    const char *rest, *end;
    bool cuda;
} Run;

static size_t part_skip(Run *run) {
    const char *start = run->rest, *separator = memchr(start, 0x1C, (size_t)(run->end - start));
    run->rest = separator ? separator + 1 : run->end;
    return (size_t)((separator ? separator : run->end) - start);
}

static const char *part_take(Run *run) {
    const char *start = run->rest;
    return arena_string(&run->arena, start, part_skip(run));
}

static void result_check(const Preprocessed *result, const Diagnostics *diagnostics) {
    fuzz_require(vec_last(&result->tokens).kind == TOKEN_END, "the tokens have no end");
    vec_each (token, &result->tokens) {
        fuzz_require(token_text(token), "a token of kind %d has no text", token->kind);
        fuzz_require(token->kind != TOKEN_END || token == &vec_last(&result->tokens), "the tokens end early");
    }
    vec_each (input, &result->inputs) fuzz_require(!input->found, "%s was read", input->path);
    fuzz_require(!diagnostics->error_count || diagnostics->text.length, "an error has no message");
}

static void run_work(void *context) {
    Run *run = context;
    PreprocessorOptions options = {.path = "input", .text = run->rest, .cuda = run->cuda, .arch = 90};
    options.length = part_skip(run);
    PreprocessorHeader headers[] = {{.name = "a.h"}, {.name = "b.h"}, {.name = "sub/a.h"}};
    for (size_t i = 0; i < COUNT_OF(headers); i++) headers[i].text = part_take(run);
    const char *define = part_take(run);
    options.headers = headers;
    options.header_count = COUNT_OF(headers);
    options.defines = &define;
    options.define_count = *define != 0;

    Names names = {.arena = &run->arena};
    Sources sources = {.arena = &run->arena};
    Diagnostics diagnostics = {.sources = &sources, .text = {.arena = &run->arena}};
    diagnostic_options_apply(&diagnostics.options, "all");
    Preprocessed result = frontend_preprocess(&options, &names, &diagnostics);
    result_check(&result, &diagnostics);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    files_hide(true);
    for (int cuda = 0; cuda < 2; cuda++) {
        ArenaBudget budget = {.left = LIMIT_MEMORY};
        Run run = {.arena.budget = &budget,
                   .rest = (const char *)data,
                   .end = (const char *)data + size,
                   .cuda = cuda};
        fuzz_require(arena_try(run_work, &run) || budget.is_exceeded, "memory ran out");
        arena_free(&run.arena);
    }
    files_hide(false);
    return 0;
}
