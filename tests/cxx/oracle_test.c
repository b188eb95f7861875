// Each file in programs/ must print the same as a kernel as it does when g++ compiles it for the host.
#include "tests/harness/harness.h"

static void program_compare(const char *name) {
    test_require_tool("g++");
    const char *path = test_data(test_format("tests/cxx/programs/%s.cu", name)),
               *program = test_scratch(name);
    TestRun built = test_run("g++", "-std=c++17", "-w", "-x", "c++", path, "-o", program);
    cr_assert_eq(built.status, 0, "%s", built.errors);
    TestRun oracle = test_run(program), own = test_kcc("run", path, "--grid", "1", "--block", "1");
    cr_assert_eq(oracle.status, 0);
    cr_assert_geq(occurrences(oracle.output, "\n"), 10);
    cr_assert_eq(own.status, 0, "%s", own.errors);
    cr_expect_str_empty(own.errors);
    for (char *expected = test_format("%s", oracle.output), *found = test_format("%s", own.output);
         expected || found;) {
        const char *line = strsep(&expected, "\n"), *other = strsep(&found, "\n");
        cr_assert(line && other, "%s prints another number of lines", path);
        cr_expect_str_eq(other, line, "%s: g++ prints \"%s\", and kcc \"%s\"", path, line, other);
    }
    test_assemble(path, (const char *const[]){NULL});
}

Test(oracle, lookup) { program_compare("lookup"); }
Test(oracle, overloads) { program_compare("overloads"); }
Test(oracle, classes) { program_compare("classes"); }
Test(oracle, templates) { program_compare("templates"); }
Test(oracle, lambdas) { program_compare("lambdas"); }
Test(oracle, constants) { program_compare("constants"); }
Test(oracle, library) { program_compare("library"); }
