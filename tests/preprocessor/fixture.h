// Runs the preprocessor and spells out its result. Memory lasts until the test ends.
#pragma once

#include "frontend/frontend.h"
#include "tests/harness/harness.h"

typedef struct Outcome {
    const char *prelude, *source; // the tokens, with a space between each two
    const char *messages;
    Preprocessed preprocessed;
    const Token *first; // of the source
    Diagnostics *diagnostics;
} Outcome;

Arena *fixture_arena(void);
Outcome fixture_run(PreprocessorOptions options);

// Takes the text, then any other options by name.
#define preprocess_text(...) fixture_run((PreprocessorOptions){.text = __VA_ARGS__})

#define assert_tokens(outcome, expected)                                                                     \
    do {                                                                                                     \
        Outcome outcome_ = outcome;                                                                          \
        cr_assert_str_eq(outcome_.messages, "", "%s", outcome_.messages);                                    \
        cr_assert_str_eq(outcome_.source, expected, "got:\n%s\nexpected:\n%s", outcome_.source, expected);   \
    } while (0)

#define assert_message(outcome, part)                                                                        \
    do {                                                                                                     \
        const char *messages_ = (outcome).messages;                                                          \
        assert_contains(messages_, part);                                                                    \
    } while (0)

const char *text_repeat(const char *text, size_t count);
