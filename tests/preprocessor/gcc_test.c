// gcc -E is the oracle: its output, split into tokens, must be ours.
#include "tests/preprocessor/fixture.h"

#include <stdlib.h>

static void file_compare(const char *path) {
    TestRun gcc = test_run("gcc", "-E", "-P", "-undef", "-w", "-std=gnu2x", "-xc", path);
    cr_assert_eq(gcc.status, 0, "%s", gcc.errors);
    Outcome expected = preprocess_text(gcc.output), actual = fixture_run((PreprocessorOptions){.path = path});
    cr_assert_eq(expected.diagnostics->error_count + actual.diagnostics->error_count, 0, "%s%s",
                 expected.messages, actual.messages);
    size_t same = 0;
    while (actual.source[same] && actual.source[same] == expected.source[same]) same++;
    same = same > 60 ? same - 60 : 0;
    cr_assert_str_eq(actual.source, expected.source, "%s\nkcc: %.160s\ngcc: %.160s", path,
                     actual.source + same, expected.source + same);
}

Test(gcc, cases) {
    for (const char *const *path = test_data_glob("tests/preprocessor/cases/*.txt"); *path; path++)
        file_compare(*path);
}

static unsigned pick(unsigned *seed, size_t count) { return (unsigned)rand_r(seed) % count; }

// Bodies mention each other, and pass each other's names around, so rescanning and painting get a workout.
static void terms_write(Text *text, unsigned *seed, int depth, bool in_function) {
    static const char *const words[] = {"A", "B", "C", "F", "G",           "V",
                                        "1", "+", "x", "y", "__VA_ARGS__", "#x"};
    for (unsigned count = pick(seed, 4); count--;) {
        unsigned choice = pick(seed, depth ? 6 : 3);
        if (choice < 3) {
            text_format(text, " %s", words[pick(seed, in_function ? COUNT_OF(words) : 8)]);
            continue;
        }
        text_format(text, " %s(", (const char *[]){"F", "G", "V"}[choice - 3]);
        terms_write(text, seed, depth - 1, in_function);
        text_add(text, ",");
        terms_write(text, seed, depth - 1, in_function);
        text_add(text, ")");
    }
}

Test(gcc, random_macros) {
    static const char *const heads[] = {"A", "B", "C", "F(x, y, ...)", "G(y, x, ...)", "V(x, ...)"};
    Text text = {.arena = fixture_arena()};
    for (unsigned seed = 1, round = 0; round < 500; round++) {
        for (size_t i = 0; i < COUNT_OF(heads); i++) {
            text_format(&text, "#undef %c\n#define %s", heads[i][0], heads[i]);
            terms_write(&text, &seed, 1, i > 2);
            text_add(&text, "\n");
        }
        terms_write(&text, &seed, 2, false);
        text_add(&text, ";\n");
    }
    file_compare(test_write("macros.c", text.data));
}

static void condition_write(Text *text, unsigned *seed, int depth) {
    static const char *const values[] = {
        "0",       "1",    "2",    "63",   "1u",           "0xFFFFFFFF",         "0x8000000000000000",
        "'\\xff'", "u'a'", "L'a'", "name", "defined name", "9223372036854775807"};
    static const char *const operators[] = {"+",  "-",  "*",     "<<",     ">>",     "<",     ">",
                                            "<=", ">=", "==",    "!=",     "&",      "|",     "^",
                                            "&&", "||", "/ 3 +", "% -7 -", "? 1u :", "? -1 :"};
    text_add(text, (const char *[]){" ", " ", " -", " ~", " !"}[pick(seed, 5)]);
    if (!depth) {
        text_add(text, values[pick(seed, COUNT_OF(values))]);
        return;
    }
    bool parenthesized = pick(seed, 2);
    text_add(text, parenthesized ? "(" : "");
    condition_write(text, seed, depth - 1);
    text_format(text, " %s", operators[pick(seed, COUNT_OF(operators))]);
    condition_write(text, seed, depth - 1);
    text_add(text, parenthesized ? ")" : "");
}

Test(gcc, random_conditions) {
    Text text = {.arena = fixture_arena()};
    for (unsigned seed = 1, round = 0; round < 3000; round++) {
        text_add(&text, "#if (");
        condition_write(&text, &seed, 1 + (int)(round % 3));
        text_format(&text, ") %s\nline_%u\n#endif\n", round % 2 ? "< 0" : "& 1", round);
    }
    file_compare(test_write("conditions.c", text.data));
}
