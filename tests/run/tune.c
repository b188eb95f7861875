// `kcc tune`. Where only the command is under test, a script stands in for a program that tunes itself.
#include "tests/harness/harness.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHOICE(symbol, count, plan)                                                                          \
    "kcc-choice 2 \"" symbol "\" arch 0 processors 2 grid 4 1 1 block 256 1 1 slots 2 *16,1 =" #count        \
    " plan \"" plan "\""

static void scratch_enter(void) {
    cr_assert_eq(chdir(test_scratch(".")), 0);
    setenv("TMPDIR", ".", true);
    unsetenv("KCC_TUNE_RECORD");
}

static void scratch_check(void) { cr_assert_eq(glob("kcc-tune-*", 0, NULL, &(glob_t){0}), GLOB_NOMATCH); }

TestSuite(tune, .init = scratch_enter);

// The program records `lines`, from another folder, and then runs `ending`.
static TestRun tune_with(const char *lines, const char *ending) {
    const char *script = test_format("cd / && printf %%s \"$0\" >> \"$KCC_TUNE_RECORD\"; %s", ending);
    TestRun run = test_kcc("tune", "-o", "k.tuned", "--", "sh", "-c", script, lines);
    scratch_check();
    return run;
}

Test(tune, passes_words_and_streams_through_as_they_are) {
    TestRun run = test_kcc("tune", "printf", "%s|", "$KCC_TUNE; *", "-o", "--help");
    cr_assert_eq(run.status, 0);
    cr_assert_str_eq(run.output, "$KCC_TUNE; *|-o|--help|");
    assert_contains(run.errors, "made no launch that kcc can tune");
    cr_assert_str_eq(test_kcc("tune", "--", "printenv", "KCC_TUNE").output, "now\n");
}

Test(tune, ends_as_the_program_did) {
    cr_assert_eq(tune_with("", "exit 42").status, 42);
    cr_assert_eq(tune_with("", "kill -TERM $$").status, 128 + SIGTERM);
    cr_assert_eq(test_kcc("tune", "--", "./absent").status, 127);
    cr_assert_eq(test_kcc("tune", "--", test_write("text", "")).status, 126);
    cr_assert_eq(test_kcc("tune", "--").status, 2);
    scratch_check();
}

Test(tune, passes_on_a_signal_and_keeps_what_was_learned) {
    TestRun run = tune_with(CHOICE("a", 1, "tile 4x1") "\n", "(kill -TERM $PPID); exec sleep 60");
    cr_assert_eq(run.status, 128 + SIGTERM);
    cr_assert_str_eq(test_read("k.tuned", NULL), CHOICE("a", 1, "tile 4x1") "\n");
}

Test(tune, merges_into_a_record_without_duplicates) {
    test_write("k.tuned", "# ours\n" CHOICE("a", 1, "tile 2x1") " // by hand\n\n" CHOICE("b", 1, "tile 2x1"));
    static const char lines[] = CHOICE("a", 2, "tile 4x1") " # 10.0 us, general 20.0 us\n" //
        CHOICE("a", 1, "tile 8x1") " # 30.0 us, general 100.0 us\n"
                                   "# \"c\" is not tuned: it prints\n";
    static const char merged[] = "# ours\n" CHOICE("a", 1, "tile 8x1") " // by hand\n\n" //
        CHOICE("b", 1, "tile 2x1") "\n" CHOICE("a", 2, "tile 4x1") "\n";
    for (int round = 0; round < 2; round++) {
        TestRun run = tune_with(lines, "");
        cr_assert_eq(run.status, 0, "%s", run.errors);
        cr_assert_str_eq(test_read("k.tuned", NULL), merged);
        assert_contains(run.errors, "a variant won for 1 of 2 kernels\n"
                                    "  a: tile 8x1: 3.00x, from 120.0 to 40.0 us over 2 kinds of launch\n"
                                    "  c is not tuned: it prints\n");
        assert_contains(run.errors,
                        round ? "holds 3 choices, 0 of them new" : "holds 3 choices, 1 of them new");
    }
    cr_assert_eq(tune_with("kcc-choice 2 \"torn\" arch 0 proc", "exit 1").status, 1);
    cr_assert_eq(tune_with("nonsense\n", "").status, 1);
    cr_assert_str_eq(test_read("k.tuned", NULL), merged);
}

Test(tune, keeps_the_byte_order_mark_and_line_endings_of_a_record) {
    test_write("k.tuned", "\uFEFF" CHOICE("a", 1, "tile 2x1") "\r\n# ours");
    cr_assert_eq(tune_with(CHOICE("a", 1, "tile 4x1") "\n" CHOICE("b", 1, "tile 8x1") "\n", "").status, 0);
    cr_assert_str_eq(test_read("k.tuned", NULL),
                     "\uFEFF" CHOICE("a", 1, "tile 4x1") "\r\n# ours\r\n" CHOICE("b", 1, "tile 8x1") "\r\n");
}

Test(tune, takes_a_dash_for_the_standard_output) {
    static const char line[] = CHOICE("a", 1, "tile 4x1") "\n";
    TestRun run = test_kcc("tune", "-o", "-", "sh", "-c", "printf %s \"$0\" >> \"$KCC_TUNE_RECORD\"", line);
    cr_assert_str_eq(run.output, line);
    cr_assert_neq(access("-", F_OK), 0);
}

Test(tune, names_the_word_of_an_unknown_option) {
    assert_contains(test_kcc("tune", "-xy", "true").errors, "unknown option '-xy'");
}

Test(tune, refuses_a_bad_output_before_the_run) {
    test_write("main.c", "int main(void) {}\n");
    cr_assert_eq(chmod(test_write("locked.tuned", ""), S_IRUSR), 0);
    cr_assert_eq(symlink("absent/k.tuned", "link.tuned"), 0);
    static const char *const cases[][2] = {{"main.c", "is not a tuning record"},
                                           {"locked.tuned", "cannot write"},
                                           {"link.tuned", "cannot write"},
                                           {"absent/k.tuned", "cannot write"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TestRun run = test_kcc("tune", "-o", cases[i][0], "--", "echo", "ran");
        cr_assert_eq(run.status, 1);
        cr_assert_str_empty(run.output);
        assert_contains(run.errors, cases[i][1]);
    }
    cr_assert_str_eq(test_read("main.c", NULL), "int main(void) {}\n");
}

Test(tune, tunes_a_single_launch_and_records_it_once) {
    setenv("KCC_CACHE_DIR", test_scratch("cache"), true);
    for (int round = 0; round < 2; round++) {
        TestRun run = test_kcc("tune", "-o", "k.tuned", "--", test_built("bin/kcc"), "run", "--device=cpu",
                               test_data("tests/run/kernels.kc"), "bump", "p=[1,2]", "n=2");
        cr_assert_eq(run.status, 0, "%s", run.errors);
        assert_contains(run.output, "[2, 3]");
        assert_contains(run.errors, " of 1 kernel\n  bump");
        cr_assert_leq(occurrences(test_read("k.tuned", NULL), "kcc-choice"), 1);
    }
}
