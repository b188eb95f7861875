// A program must print the same as a kernel as it does when g++ compiles it for the host. Those in programs/
// are fixed, and the rest are random. KCC_TEST_SEEDS=FIRST,COUNT chooses other seeds.
#include "tests/cxx/generator.h"
#include "tests/harness/harness.h"

#include <stdlib.h>

enum { CASES = 150 };

static TestRun oracle_build(const char *path, const char *option) {
    test_require_tool("g++");
    return test_run("g++", "-std=c++17", "-pedantic-errors", "-Wno-return-type", "-I",
                    test_data("tests/cxx/programs"), "-x", "c++", path, option);
}

// What the source has on the line that some output names.
static const char *line_find(const char *path, const char *output) {
    const char *text = test_read(path, NULL), *number = strchr(output, ' ');
    for (long line = number ? strtol(number, NULL, 10) : 1; line > 1 && strchr(text, '\n'); line--)
        text = strchr(text, '\n') + 1;
    return test_format("%.*s", (int)strcspn(text, "\n"), text);
}

static void outputs_compare_built(const char *path, TestRun built) {
    cr_assert_eq(built.status, 0, "%s", built.errors);
    TestRun oracle = test_run(test_scratch("oracle"));
    TestRun own = test_kcc("run", path, "-I", test_data("tests/cxx/programs"), "--grid", "1", "--block", "1");
    cr_assert_eq(oracle.status, 0);
    cr_assert_geq(occurrences(oracle.output, "\n"), 10);
    cr_assert_eq(own.status, 0, "%s", own.errors);
    for (char *expected = test_format("%s", oracle.output), *found = test_format("%s", own.output);
         expected || found;) {
        const char *line = strsep(&expected, "\n"), *other = strsep(&found, "\n");
        cr_assert(line && other, "%s prints another number of lines", path);
        cr_expect_str_eq(other, line, "g++ prints \"%s\", and kcc \"%s\", for\n%s", line, other,
                         line_find(path, line));
    }
}

static void outputs_compare(const char *path) {
    outputs_compare_built(path, oracle_build(path, test_format("-o%s", test_scratch("oracle"))));
}

static void program_compare(const char *name) {
    const char *path = test_data(test_format("tests/cxx/programs/%s.cu", name));
    outputs_compare(path);
    cr_expect_str_empty(test_kcc("-fsyntax-only", path).errors);
    test_assemble(path, (const char *const[]){NULL});
}

Test(oracle, lookup) { program_compare("lookup"); }
Test(oracle, overloads) { program_compare("overloads"); }
Test(oracle, classes) { program_compare("classes"); }
Test(oracle, templates) { program_compare("templates"); }
Test(oracle, lambdas) { program_compare("lambdas"); }
Test(oracle, constants) { program_compare("constants"); }
Test(oracle, objects) { program_compare("objects"); }
Test(oracle, members) { program_compare("members"); }
Test(oracle, host_members) { program_compare("host_members"); }
Test(oracle, packs) { program_compare("packs"); }
Test(oracle, function_pointers) { program_compare("function_pointers"); }
Test(oracle, library) { program_compare("library"); }

// The toolkit's headers have code for the host too, which only nvcc takes.
static void toolkit_program_compare(const char *name) {
    test_require_tool("nvcc");
    const char *path = test_data(test_format("tests/cxx/programs/%s.cu", name));
    const char *errors = test_kcc("-fsyntax-only", path).errors;
    if (strstr(errors, "a CUDA toolkit that has that header")) cr_skip_test("needs a whole CUDA toolkit");
    cr_expect_str_empty(errors);
    outputs_compare_built(path, test_run("nvcc", "-w", "-DON_HOST", path, "-o", test_scratch("oracle")));
    test_assemble(path, (const char *const[]){NULL});
}

Test(oracle, toolkit_headers) { toolkit_program_compare("toolkit_headers"); }

// The answers are those of CUDA 13, whose macros kcc defines.
Test(oracle, libcudacxx) {
    test_require_tool("nvcc");
    if (!strstr(test_run("nvcc", "--version").output, "release 13.")) cr_skip_test("needs CUDA 13");
    toolkit_program_compare("libcudacxx");
}

// Case i is on line i + 2. One that is NULL is left out.
static const char *cases_write(Arena *arena, const char *const *cases) {
    Text text = {.arena = arena}, calls = {.arena = arena};
    text_add(&text, "#include \"cases.cuh\"\n");
    for (int i = 0; i < CASES; i++) {
        if (cases[i]) text_format(&text, "namespace case%d { %s }", i, cases[i]);
        if (cases[i]) text_format(&calls, "case%d::run(); ", i);
        text_add(&text, "\n");
    }
    return test_write("cases.cu",
                      test_format("%s__global__ void test() { %s}\n", text.data, text_string(&calls)));
}

// Drops the cases that g++'s errors mention, or lead back to. Returns whether there were any.
static bool cases_filter(Arena *arena, const char **cases) {
    const char *path = cases_write(arena, cases);
    bool drops = false;
    for (char *rest = test_format("%s", oracle_build(path, "-fsyntax-only").errors), *line;
         (line = strsep(&rest, "\n"));) {
        long i = strncmp(line, path, strlen(path)) ? -1 : strtol(line + strlen(path) + 1, NULL, 10) - 2;
        bool is_at_fault =
            strstr(line, " error: ") || strstr(line, " required ") || strstr(line, " in expansion ");
        if (i < 0 || i >= CASES || !cases[i] || !is_at_fault) continue;
        cases[i] = NULL;
        drops = true;
    }
    return drops;
}

static void cases_compare(CaseWriter *writer) {
    TestSeeds seeds = test_seeds(1);
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
        Arena arena = {0};
        Random random = {seed};
        const char *cases[CASES];
        for (int i = 0; i < CASES; i++) {
            Text text = {.arena = &arena};
            writer(&text, &random, test_format("case%d", i));
            cases[i] = text.data;
        }
        while (cases_filter(&arena, cases)) continue;
        outputs_compare(cases_write(&arena, cases));
        arena_free(&arena);
    }
}

Test(random, overloads) { cases_compare(case_of_overloads); }
Test(random, specializations) { cases_compare(case_of_specializations); }
Test(random, operators) { cases_compare(case_of_operators); }
Test(random, lookup) { cases_compare(case_of_lookup); }
Test(random, construction) { cases_compare(case_of_construction); }
Test(random, order) { cases_compare(case_of_order); }
