// What every test may need: paths that hold in the build folder and in the packed archive, scratch files,
// and running programs. Criterion gives each test a process of its own, so what these functions return
// lasts until the test ends and is never freed by the caller. Any failure fails the test.
#pragma once

#include <criterion/criterion.h>
#include <stddef.h>
#include <string.h>

#include "support/arena.h"

char *test_format(const char *format, ...) PRINTF_LIKE(1, 2);

// The absolute path of a file of the checkout, such as "samples/matmul.kc".
const char *test_data(const char *path);

// The absolute path of a built file, such as "bin/kcc".
const char *test_built(const char *path);

// The absolute paths of the checkout's files that match, sorted and ended by NULL. There must be one.
const char *const *test_data_glob(const char *pattern);

// A path in a folder that is this test's own, and is removed when the test ends.
const char *test_scratch(const char *name);

// Writes a scratch file and returns its path.
const char *test_write(const char *name, const char *text);

// A file's bytes, followed by a zero byte. `size` may be NULL.
char *test_read(const char *path, size_t *size);

typedef struct TestRun {
    int status; // the exit status, or 128 plus the signal that ended the program
    const char *output, *errors;
} TestRun;

// Runs a program without a shell, with no input. A name without a slash is looked up in PATH.
TestRun test_run_vector(const char *const arguments[]);
#define test_run(...) test_run_vector((const char *const[]){__VA_ARGS__, NULL})
#define test_kcc(...) test_run(test_built("bin/kcc"), __VA_ARGS__)

// Skips the test, and says so, unless the program is in PATH.
void test_require_tool(const char *name);

typedef struct TestSeeds {
    uint64_t first, count;
} TestSeeds;

// Those that KCC_TEST_SEEDS=FIRST,COUNT names, or else `count` from zero.
TestSeeds test_seeds(uint64_t count);

// Compiles and assembles a kernel file for the GPUs that KCC_TEST_ASSEMBLE lists, as in sm_50,sm_61; by
// default for an old, a middle and a new one, and with 0 for none. `flags` are further arguments for kcc,
// ended by NULL, or NULL.
void test_assemble(const char *path, const char *const flags[]);

static inline int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

#define assert_contains(text, part)                                                                          \
    cr_assert(strstr(text, part), "expected \"%s\" in:\n%s", (const char *)(part), (const char *)(text))
