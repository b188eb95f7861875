// Paths, scratch files and child processes for tests. All of it lives in one arena that ends with the
// test's process.
#include "tests/harness/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/file.h"

static Arena arena;
static char *scratch_folder;
static pid_t scratch_owner;

char *test_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(&arena, format, arguments);
    va_end(arguments);
    return text;
}

const char *test_built(const char *path) {
    char program[PATH_MAX];
    cr_assert(realpath("/proc/self/exe", program));
    return test_format("%s/%s", dirname(dirname(program)), path);
}

const char *test_data(const char *path) { return test_built(test_format("data/%s", path)); }

const char *const *test_data_glob(const char *pattern) {
    glob_t found;
    cr_assert_eq(glob(test_data(pattern), GLOB_BRACE, NULL, &found), 0, "no file matches %s", pattern);
    const char **paths = arena_array(&arena, const char *, found.gl_pathc + 1);
    for (size_t i = 0; i < found.gl_pathc; i++) paths[i] = test_format("%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

static void scratch_remove(void) {
    if (getpid() == scratch_owner) folder_remove(scratch_folder);
}

const char *test_scratch(const char *name) {
    if (!scratch_folder) {
        scratch_folder = mkdtemp(test_format("%s/kcc-test-XXXXXX", P_tmpdir));
        cr_assert(scratch_folder, "no scratch folder: %s", strerror(errno));
        scratch_owner = getpid();
        cr_assert_eq(atexit(scratch_remove), 0);
    }
    return test_format("%s/%s", scratch_folder, name);
}

const char *test_write(const char *name, const char *text) {
    const char *path = test_scratch(name);
    FILE *file = fopen(path, "wb");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "%s: %s", path, strerror(errno));
    return path;
}

char *test_read(const char *path, size_t *size) {
    Text text = {.arena = &arena};
    cr_assert(file_read(AT_FDCWD, path, &text), "%s: %s", path, strerror(errno));
    if (size) *size = text.length;
    return text.data ? text.data : arena_new(&arena, char);
}

TestRun test_run_vector(const char *const arguments[]) {
    const char *output = test_scratch(".output"), *errors = test_scratch(".errors");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    cr_assert_eq(error, 0, "%s: %s", arguments[0], strerror(error));

    int status = 0;
    cr_assert_eq(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
    return (TestRun){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     .output = test_read(output, NULL),
                     .errors = test_read(errors, NULL)};
}

void test_require_tool(const char *name) {
    if (test_run("sh", "-c", "command -v \"$0\"", name).status) cr_skip_test("%s is not installed", name);
}

void test_assemble(const char *path, const char *const flags[]) {
    const char *setting = getenv("KCC_TEST_ASSEMBLE");
    if (setting && strcmp(setting, "0") == 0) return;

    for (char *rest = test_format("%s", setting ? setting : TEST_ARCHITECTURES); rest;) {
        const char *arch = strsep(&rest, ",");
        const char *arguments[64] = {
            test_built("bin/kcc"), "-o", test_scratch(".assembled.cubin"), "--arch", arch, path};
        for (size_t from = 0, to = 6; flags && flags[from]; from++, to++) {
            cr_assert_lt(to + 1, COUNT_OF(arguments), "too many flags");
            arguments[to] = flags[from];
        }
        TestRun run = test_run_vector(arguments);
        cr_assert_eq(run.status, 0, "%s does not assemble for %s:\n%s", path, arch, run.errors);
    }
}

TestSeeds test_seeds(uint64_t count) {
    char *text = getenv("KCC_TEST_SEEDS");
    if (!text) return (TestSeeds){0, count};
    uint64_t first = strtoull(text, &text, 10);
    return (TestSeeds){first, *text ? strtoull(text + 1, NULL, 10) : 1};
}
