// A program that is built with default settings gains from its candidates, where only libkcc is installed.
#include "tests/harness/device.h"

#include <stdlib.h>
#include <sys/stat.h>

Test(prebuilt, runs_a_candidate_at_any_size_with_no_compiler) {
    test_require_gpu();
    cr_assert(mkdir(test_scratch("bin"), 0700) == 0 && mkdir(test_scratch("lib"), 0700) == 0);
    cr_assert_eq(test_run("cp", test_built("bin/prebuilt"), test_scratch("bin")).status, 0);
    cr_assert_eq(test_run("cp", test_built("lib/libkcc.so.0"), test_scratch("lib")).status, 0);
    unsetenv("KCC_TUNE");
    setenv("KCC_CACHE_MB", "0", true);
    static const char *const sizes[] = {"3072", "3001"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        TestRun run = test_run(test_scratch("bin/prebuilt"), sizes[i]);
        cr_assert_eq(run.status, 0, "%s%s", run.output, run.errors);
        assert_contains(run.output, "0 wrong, with no compiler\n");
        assert_contains(run.output, "\nvariant: tile ");
    }
}
