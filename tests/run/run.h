// Runs `kcc run` on the kernels of tests/run/kernels.kc.
#pragma once

#include "tests/harness/harness.h"

#define run_kernel(...) test_kcc("run", "--device=cpu", test_data("tests/run/kernels.kc"), __VA_ARGS__)

#define assert_prints(expected, ...)                                                                         \
    do {                                                                                                     \
        TestRun run = run_kernel(__VA_ARGS__);                                                               \
        cr_assert_eq(run.status, 0, "%s", run.errors);                                                       \
        cr_assert(strcmp(run.output, expected) == 0, "expected\n%sbut got\n%s", expected, run.output);       \
    } while (0)

// The command ends with `status`, and its errors hold `part`.
#define assert_stops(status_, part, ...)                                                                     \
    do {                                                                                                     \
        TestRun run = run_kernel(__VA_ARGS__);                                                               \
        assert_contains(run.errors, part);                                                                   \
        cr_assert_eq(run.status, status_, "%s", run.errors);                                                 \
    } while (0)

// NAME=path, for a scratch file.
static inline const char *file_for(const char *name, const char *file) {
    return test_format("%s=%s", name, test_scratch(file));
}
