#include "frontend/preprocessor/prelude.h"
#include "tests/preprocessor/fixture.h"

Test(diagnostics, macros_get_notes_but_their_arguments_do_not) {
    Outcome outcome = preprocess_text("#define IN(x) x + bad\n#define OUT IN(1)\n  OUT IN(mine)");
    diagnostic_error(outcome.diagnostics, outcome.first[2].location, "first");
    diagnostic_error(outcome.diagnostics, outcome.first[3].location, "second");
    diagnostic_error(outcome.diagnostics, outcome.first[3].location, "second");
    diagnostic_note(outcome.diagnostics, 0, "dropped with the repeat");
    cr_assert_str_eq(
        outcome.diagnostics->text.data,
        "test.kc:3:3: error: first\n    3 |   OUT IN(mine)\n      |   ^\n"
        "test.kc:1:19: note: expanded from macro 'IN'\n    1 | #define IN(x) x + bad\n      |                "
        "   ^\n"
        "test.kc:2:13: note: expanded from macro 'OUT'\n    2 | #define OUT IN(1)\n      |             ^\n"
        "test.kc:3:10: error: second\n    3 |   OUT IN(mine)\n      |          ^\n");
}

Test(diagnostics, positions_lead_back_to_locations) {
    Outcome outcome = preprocess_text("a \"é\" b\n\n c \\\n d\n#line 2 \"x.c\"\ne\n#line 70\n\n  f");
    Sources *sources = outcome.diagnostics->sources;
    Text all = {.arena = fixture_arena()};
    for (const Token *token = outcome.first; token->kind != TOKEN_END; token++) {
        SourcePosition position = source_position(sources, token->location);
        text_format(&all, "%s:%u:%u ", position.path, position.line, position.column);
        cr_assert_eq(source_locate(sources, position), token->location);
    }
    cr_assert_str_eq(all.data,
                     "test.kc:1:1 test.kc:1:3 test.kc:1:7 test.kc:3:2 test.kc:4:2 x.c:2:1 x.c:71:3 ");
    cr_assert_eq(source_locate(sources, (SourcePosition){"x.c", 500, 1}), 0);
}

static const char *warning_under(const char *first_flag, const char *second_flag) {
    Diagnostics *diagnostics = preprocess_text("").diagnostics;
    cr_assert(diagnostic_options_apply(&diagnostics->options, first_flag));
    cr_assert(diagnostic_options_apply(&diagnostics->options, second_flag));
    diagnostic_warning(diagnostics, WARNING_FORMAT, 0, "w");
    return text_string(&diagnostics->text);
}

Test(diagnostics, warning_flags) {
    cr_assert_str_eq(warning_under("no-format", "all"), "");
    cr_assert_str_eq(warning_under("no-format", "format"), "warning: w [-Wformat]\n");
    cr_assert_str_eq(warning_under("all", "error"), "error: w [-Werror=format]\n");
    cr_assert_str_eq(warning_under("no-format", "error=format"), "error: w [-Werror=format]\n");
    cr_assert_str_eq(warning_under("error", "no-error=format"), "warning: w [-Wformat]\n");
    cr_assert_not(diagnostic_options_apply(&(DiagnosticOptions){0}, "no-such"));
}

Test(diagnostics, output_is_bounded_and_printable) {
    Outcome outcome = preprocess_text(text_repeat("\033 ", 100000));
    cr_assert_eq(outcome.diagnostics->error_count, 20);
    assert_message(outcome, "too many errors");
    cr_assert(strlen(outcome.messages) < 10000 && !strchr(outcome.messages, '\033'));
}

Test(diagnostics, colour) {
    Diagnostics *diagnostics = preprocess_text("").diagnostics;
    diagnostics->options.colour = true;
    diagnostic_error(diagnostics, 0, "e");
    assert_contains(diagnostics->text.data, "\033[1;31merror: \033[0me");
}

static const char *suggested(const char *wanted) {
    Suggestion suggestion = {.wanted = wanted};
    static const char *const candidates[] = {"i", "N", "count", "counts", "threadIdx"};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) suggestion_offer(&suggestion, candidates[i]);
    prelude_suggest(false, &suggestion);
    return suggestion.best ? suggestion.best : "";
}

Test(diagnostics, suggestions) {
    cr_assert_str_eq(suggested("cuont"), "count");
    cr_assert_str_eq(suggested("threadidx"), "threadIdx");
    cr_assert_str_eq(suggested("n"), "N");
    cr_assert_str_eq(suggested("mempcy"), "memcpy");
    cr_assert_str_eq(suggested("j"), "");
    cr_assert_str_eq(suggested("velocity"), "");
}
