// libkcc must neither end nor disturb the program that it runs in.
#include "tests/harness/harness.h"

#include <stdlib.h>
#include <sys/stat.h>

static void cache_create(void) {
    cr_assert_eq(mkdir(test_scratch("cache"), S_IRWXU), 0);
    setenv("KCC_CACHE_DIR", test_scratch("cache"), true);
    unsetenv("KCC_LOG");
    unsetenv("KCC_TUNE");
}

TestSuite(a_program_that, .init = cache_create, .timeout = 240);

static void assert_unharmed(TestRun run) {
    cr_assert(!run.status && !*run.output && !*run.errors, "status %d\n%s%s", run.status, run.output,
              run.errors);
}

#define HOST(name)                                                                                           \
    Test(a_program_that, name) { assert_unharmed(test_run(test_built("bin/odd_host"), #name)); }

HOST(exits_beside_kernels)
HOST(exits_beside_a_backlog)
HOST(reads_a_backlog_as_it_exits)
HOST(polls_a_backlog_as_it_exits)
HOST(works_as_it_exits)
HOST(joins_as_it_exits)
HOST(loads_as_it_exits)
HOST(has_a_small_stack)
HOST(limits_its_files)
HOST(saves_to_a_closed_pipe)
HOST(traps_float_exceptions)
HOST(has_no_standard_files)
HOST(has_no_descriptors_left)
HOST(starts_children)

Test(a_program_that, exits_beside_compiles) {
    setenv("LSAN_OPTIONS", "detect_leaks=0", true); // a compile is left half done
    assert_unharmed(test_run(test_built("bin/odd_host"), "exits_beside_compiles"));
}

Test(a_program_that, ends_its_main_thread) {
    setenv("LSAN_OPTIONS", "detect_leaks=0", true); // what only that thread's storage pointed to is lost
    assert_unharmed(test_run(test_built("bin/odd_host"), "ends_its_main_thread"));
}

Test(a_program_that, forks_beside_a_backlog) {
#ifdef KCC_SANITIZE_ADDRESS
    cr_skip_test("AddressSanitizer's allocator may be locked when a program with threads forks");
#endif
    assert_unharmed(test_run(test_built("bin/odd_host"), "forks_beside_a_backlog"));
}

static void exits_try(const char *name, int most_microseconds) {
    setenv("LSAN_OPTIONS", "detect_leaks=0", true);
    for (int i = 0; i < 8; i++) {
        setenv("EXIT_MICROSECONDS", test_format("%d", i * most_microseconds / 7), true);
        assert_unharmed(test_run(test_built("bin/odd_host"), name));
    }
}

Test(a_program_that, exits_in_a_first_compile) { exits_try("exits_in_a_first_compile", 21000); }
Test(a_program_that, exits_as_a_device_opens) { exits_try("exits_as_a_device_opens", 140000); }

Test(a_program_that, unloads_the_library) {
    assert_unharmed(test_run(test_built("bin/unloading_host"), test_built("lib/libkcc.so")));
}

// A locale that has only this category makes localedef complain, and write it all the same.
Test(a_program_that, has_a_decimal_comma) {
    test_require_tool("localedef");
    const char *source = test_write("comma.source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\n"
                                                    "grouping -1\nEND LC_NUMERIC\n");
    const char *characters = test_write("characters", "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    test_run("localedef", "--force", "--charmap", characters, "--inputfile", source, test_scratch("comma"));
    setenv("LOCPATH", test_scratch(""), true);
    assert_unharmed(test_run(test_built("bin/odd_host"), "has_a_decimal_comma"));
}
