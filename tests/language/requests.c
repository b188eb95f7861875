// The ways of asking the front end for things.
#include "tests/harness/harness.h"

Test(requests, instances) {
    const char *path = test_write(
        "scale.kc", "typedef struct { int a; } Box;\n"
                    "[kernel, generic(T)] void fill(T a[1], T x, [specialize] char n) { a[0] = x; }\n");
    TestRun run = test_kcc(path, "--emit", "ir", "-o", "-", "--instance", "fill=unsigned char, 0x10",
                           "--instance", "fill=Box,-1", "--instance", "fill=half2,0");
    cr_assert_eq(run.status, 0, "%s", run.errors);
    assert_contains(run.output, "\"uint8_t,16\"");
    assert_contains(run.output, "\"Box,-1\"");
    static const char *const mistakes[][2] = {
        {"fil=int,1", "did you mean 'fill'?"},
        {"fill=int", "lacks the value"},
        {"fill=real,1", "'real' is not the name of a type"},
        {"fill=int,128", "'128' is not a value of 'char'"},
        {"fill=int,1,2", "too many arguments"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_contains(test_kcc(path, "-fsyntax-only", "--instance", mistakes[i][0]).errors, mistakes[i][1]);
}

Test(requests, instances_as_cxx_names_them) {
    const char *path =
        test_write("scale.cu", "namespace ops { template <class T, int N> __global__ void scale(T *) {} }");
    TestRun run = test_kcc(path, "--emit", "ir", "-o", "-", "--instance", "ops::scale<float, 4>",
                           "--instance", "scale<int,2>");
    cr_assert_eq(run.status, 0, "%s", run.errors);
    assert_contains(run.output, "\"scale\" in \"ops::\" \"float,4\"");
    assert_contains(run.output, "\"int,2\"");
    assert_contains(test_kcc(path, "--instance", "scale<int").errors, "--instance takes");
}

Test(requests, syntax_tree) {
    TestRun run = test_kcc(test_write("tree.kc", "int *x = 1 + 2 * y;"), "--emit", "ast", "-o", "-");
    cr_assert_str_eq(run.output, "declaration\n"
                                 "  int\n"
                                 "  declarator x\n"
                                 "    pointer\n"
                                 "    initializer\n"
                                 "      binary +\n"
                                 "        number 1\n"
                                 "        binary *\n"
                                 "          number 2\n"
                                 "          name y\n");
}

// The manifest puts `n` at offset 4, so the PTX must too.
Test(requests, an_empty_struct_argument_takes_one_byte) {
    const char *source = "struct Empty {}; [kernel] void k(struct Empty e, int n) { printf(\"%d\", n); }";
    assert_contains(test_kcc(test_write("empty.kc", source), "--emit", "ptx", "-o", "-").output,
                    ".b8 k_param_0[1]");
}
