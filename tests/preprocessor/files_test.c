// Whole files as editors and other systems save them, through the command.
#include "tests/harness/harness.h"

#include <sys/stat.h>

static const char *const lines[] = {
    "// Größe",
    "#include \"größe.h\"",
    "#define TWICE(x) \\",
    "\t(2 * (x))",
    "__global__ void k() { printf(\"é %d %d\\n\", __LINE__, TWICE(SIZE)); }",
};

static void form_check(const char *name, const char *start, const char *line_end) {
    const char *text = test_format("%s%s", start, lines[0]);
    for (size_t i = 1; i < COUNT_OF(lines); i++) text = test_format("%s%s%s", text, line_end, lines[i]);
    test_write("my \"files\" 慷/größe.h", test_format("%s#define SIZE 21%s", start, line_end));
    TestRun run = test_kcc("run", test_write(test_format("my \"files\" 慷/%s", name), text), "--threads=1",
                           "--block=1");
    cr_expect_str_eq(run.errors, "", "%s: %s", name, run.errors);
    cr_expect_str_eq(run.output, "é 5 42\n", "%s: %s", name, run.output);
}

Test(files, the_way_of_saving_changes_nothing) {
    cr_assert_eq(mkdir(test_scratch("my \"files\" 慷"), 0700), 0);
    form_check("unix.cu", "", "\n");
    form_check("WINDOWS.CU", "\xEF\xBB\xBF", "\r\n");
    form_check("old mac.cu", "", "\r");
    form_check("trailing spaces.cuh", "", " \t\n");
}

Test(files, a_kernel_runs_beside_one_that_is_refused) {
    const char *path = test_write("mixed.cu", "__global__ void plain() { printf(\"ran\"); }\n"
                                              "__global__ void modern() { new int; }\n");
    cr_expect_str_eq(test_kcc("run", path, "plain", "--threads=1", "--block=1").output, "ran");
    TestRun whole = test_kcc("-fsyntax-only", path);
    assert_contains(whole.errors, "'new' and 'delete' are not supported");
    assert_contains(whole.errors, "name them with --kernel");
}
