// The front end's limits, from both sides, and the ways of asking it for things.
#include "frontend/frontend.h"
#include "tests/harness/harness.h"

static const char *repeat(const char *text, size_t count) {
    size_t length = strlen(text);
    char *result = test_format("%*s", (int)(length * count), "");
    for (size_t i = 0; i < length * count; i++) result[i] = text[i % length];
    return result;
}

// `error` is NULL if the source is to be accepted.
static void source_check(const char *source, const char *error) {
    TestRun run = test_kcc("-fsyntax-only", "-O0", "-w", test_write("limit.kc", source));
    cr_expect_eq(run.status, error != NULL, "status %d for %.80s\n%.400s", run.status, source, run.errors);
    if (error) cr_expect(strstr(run.errors, error), "%.400s", run.errors);
}

Test(limits, nesting) {
    static const struct {
        const char *before, *middle, *after;
    } shapes[] = {
        {"", "n = 1", " + n"},
        {"- ", "n", ""},
        {"n = ", "1", ""},
        {"{", "n++;", "}"},
        {"abs(", "n", ")"},
        {"(char)", "n", ""},
        {"if (n > 1) n--; else ", "n++", ""},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        for (int over = 0; over < 2; over++) {
            size_t depth = over ? FRONTEND_MAX_DEPTH + 1 : FRONTEND_MAX_DEPTH - 100;
            source_check(test_format("[kernel] void f(int n) { %s%s%s; }", repeat(shapes[i].before, depth),
                                     shapes[i].middle, repeat(shapes[i].after, depth)),
                         over ? "nests" : NULL);
        }
    source_check(test_format("int x = %s1;", repeat("(", 1000000)), "nests");
    source_check(test_format("int %sp;", repeat("*", 256)), NULL);
    source_check(test_format("int %sp;", repeat("*", 257)), "more than 256 levels");
}

Test(limits, instances) {
    static const char chain[] = "int f([specialize] int n) { return n > 1 ? f(n - 1) : 0; }\n"
                                "[kernel] void k(int out[1]) { out[0] = f(%d); }";
    source_check(test_format(chain, FRONTEND_MAX_INSTANCE_DEPTH), NULL);
    source_check(test_format(chain, FRONTEND_MAX_INSTANCE_DEPTH + 1), "too many instances");
    static const char many[] = "void f([specialize] int n) {}\nvoid g(void) { %s }";
    source_check(test_format(many, repeat("f(__LINE__);\n", FRONTEND_MAX_INSTANCES)), NULL);
    source_check(test_format(many, repeat("f(__LINE__);\n", FRONTEND_MAX_INSTANCES + 1)),
                 "too many instances");
}

Test(limits, sizes) {
    source_check("void f(void) { char a[512 << 10]; }", NULL);
    source_check("void f(void) { char a[(512 << 10) + 1]; }", "a thread has at most");
    source_check("typedef char Huge[1L << 40][1L << 40];", "too large");
    source_check("int a[] = {[0 ... 1 << 22] = 1};", "a range can name at most");
    source_check("struct B { char c[1L << 31]; }; void f(struct B *b) { b[0] = b[1]; }", "too large to copy");
}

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
