// Other tests trust the harness to find their files and to report how a program ended.
#include "tests/harness/harness.h"

#include <signal.h>

Test(harness, finds_the_checkouts_files) {
    const char *const *paths = test_data_glob("tests/harness/harness.?");
    cr_assert_str_eq(paths[0], test_data("tests/harness/harness.c"));
    assert_contains(test_read(paths[1], NULL), "test_data_glob");
    cr_assert_null(paths[2]);
}

Test(harness, reports_how_a_program_ended) {
    TestRun run = test_run("sh", test_write("a script", "echo out; echo error >&2; exit 3"));
    cr_assert_eq(run.status, 3);
    cr_assert_str_eq(run.output, "out\n");
    cr_assert_str_eq(run.errors, "error\n");
    cr_assert_eq(test_run("sh", "-c", "kill $$").status, 128 + SIGTERM);
}
