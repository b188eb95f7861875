// Runs the source files beside this one. Each holds what it should do, in comments:
//
//   // run: ARGUMENTS   starts a `kcc run` of the file, on the device that KCC_DEVICE names
//   // expect: LINE     the next line that the run prints
//   // fault: TEXT      the run fails, with this in its message
//   // check: TEXT      the same, but only on the check device
//   // error: TEXT      this line gets an error that holds the text; `warning:` likewise
//   // note: TEXT       some note holds the text
//
// A file gets no errors and warnings but those that it lists.
#include "tests/harness/harness.h"

#include <criterion/parameterized.h>
#include <stdlib.h>

enum { MAX_ARGUMENTS = 32, MAX_LINES = 1024, SHARDS = 4 };

typedef struct Lines {
    char *items[MAX_LINES];
    int count;
} Lines;

static Lines lines_split(const char *text) {
    Lines lines = {0};
    for (char *rest = test_format("%s", text); rest;) {
        cr_assert_lt(lines.count, MAX_LINES);
        lines.items[lines.count++] = strsep(&rest, "\n");
    }
    return lines;
}

// What follows `// name: ` on the line, or NULL.
static const char *directive_find(const char *line, const char *name) {
    const char *marker = test_format("// %s: ", name), *found = strstr(line, marker);
    return found ? found + strlen(marker) : NULL;
}

static int lines_count(const Lines *lines, const char *first, const char *second) {
    int count = 0;
    for (int i = 0; i < lines->count; i++) {
        const char *found = strstr(lines->items[i], first);
        count += found && strstr(found, second) && lines->items[i][0] != ' ';
    }
    return count;
}

// Returns how many the file lists.
static int diagnostics_compare(const char *path, const Lines *source, const char *errors, const char *kind) {
    Lines shown = lines_split(errors);
    const char *label = test_format(": %s: ", kind);
    int count = 0;
    for (int i = 0; i < source->count; i++) {
        const char *text = directive_find(source->items[i], kind);
        if (!text) continue;
        count++;
        cr_expect_eq(lines_count(&shown, test_format("%s:%d:", path, i + 1), text), 1,
                     "%s:%d lacks the %s \"%s\" in:\n%s", path, i + 1, kind, text, errors);
    }
    cr_expect_eq(lines_count(&shown, path, label), count, "%s should get %d of '%s', but got:\n%s", path,
                 count, kind, errors);
    return count;
}

static void diagnostics_check(const char *path, const Lines *source) {
    TestRun run = test_kcc("-fsyntax-only", path);
    diagnostics_compare(path, source, run.errors, "warning");
    cr_expect_eq(run.status, diagnostics_compare(path, source, run.errors, "error") > 0, "%s: %s", path,
                 run.errors);
    Lines shown = lines_split(run.errors);
    for (int i = 0; i < source->count; i++) {
        const char *text = directive_find(source->items[i], "note");
        if (text)
            cr_expect(lines_count(&shown, "note: ", text), "%s lacks the note \"%s\" in:\n%s", path, text,
                      run.errors);
    }
}

static void run_check(const char *path, const Lines *source, int start) {
    const char *arguments[MAX_ARGUMENTS] = {test_built("bin/kcc"), "run", path}, *expected = "",
               *fault = NULL;
    const char *device = getenv("KCC_DEVICE");
    bool is_checked = device && strcmp(device, "check") == 0;
    char *rest = test_format("%s", directive_find(source->items[start], "run"));
    for (int count = 3; rest; count++) {
        cr_assert_lt(count + 1, MAX_ARGUMENTS);
        arguments[count] = strsep(&rest, " ");
    }
    for (int i = start + 1; i < source->count && !directive_find(source->items[i], "run"); i++) {
        const char *line = directive_find(source->items[i], "expect");
        if (line) expected = test_format("%s%s\n", expected, line);
        if (!fault) fault = directive_find(source->items[i], "fault");
        if (!fault && is_checked) fault = directive_find(source->items[i], "check");
    }
    TestRun run = test_run_vector(arguments);
    cr_expect(fault ? run.status == 1 || run.status == 2 : run.status == 0, "%s:%d: status %d\n%s", path,
              start + 1, run.status, run.errors);
    cr_expect(strcmp(run.output, expected) == 0, "%s:%d should print:\n%sbut printed:\n%s", path, start + 1,
              expected, run.output);
    if (fault)
        cr_expect(strstr(run.errors, fault), "%s:%d should say \"%s\", not:\n%s", path, start + 1, fault,
                  run.errors);
}

static void file_check(const char *path, bool must_run) {
    Lines source = lines_split(test_read(path, NULL));
    diagnostics_check(path, &source);
    if (!must_run) return;
    int runs = 0;
    for (int i = 0; i < source.count; i++) {
        if (!directive_find(source.items[i], "run")) continue;
        run_check(path, &source, i);
        runs++;
    }
    cr_expect(runs, "%s has no run", path);
    test_assemble(path, (const char *const[]){"-w", NULL});
}

Test(language, diagnostics) {
    for (const char *const *path = test_data_glob("tests/language/diagnostics/*"); *path; path++)
        file_check(*path, false);
}

// Each run starts a GPU's driver anew, so a folder's files are dealt out to tests that run side by side.
static void folder_check(const char *pattern, int shard) {
    const char *const *paths = test_data_glob(pattern);
    for (int i = 0; paths[i]; i++)
        if (i % SHARDS == shard) file_check(paths[i], true);
}

#define FOLDER(name)                                                                                         \
    ParameterizedTestParameters(language, name) {                                                            \
        static int shards[SHARDS] = {0, 1, 2, 3};                                                            \
        return cr_make_param_array(int, shards, SHARDS);                                                     \
    }                                                                                                        \
    ParameterizedTest(const int *shard, language, name) {                                                    \
        folder_check("tests/language/" #name "/*", *shard);                                                  \
    }
FOLDER(c)
FOLDER(kernels)
FOLDER(cuda)
