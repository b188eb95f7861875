// Each limit from both sides. A refusal must come within 1 GB and 10 s of processor time, from the command
// and from libkcc on a small stack.
#include "support/limits.h"
#include "tests/harness/harness.h"
#include "tests/harness/pattern.h"

#ifdef SANITIZED // a sanitizer reserves terabytes
#define CAPPED "env"
#else
#define CAPPED "prlimit", "--as=1000000000", "--cpu=10"
#endif

#define KERNEL PATTERN_KERNEL

static const char *source_write(const char *name, const char *pattern, size_t count) {
    Arena arena = {0};
    Text text = {.arena = &arena};
    pattern_expand(&text, pattern, count);
    const char *path = test_write(name, text_string(&text));
    arena_free(&arena);
    return path;
}

static TestRun host_run(const char *verb, const char *path) {
    return test_run(CAPPED, test_built("bin/test_limits_host"), verb, path);
}

static void run_check(TestRun run, const char *pattern, const char *error) {
    cr_expect_eq(run.status, error != NULL, "status %d for %s\n%.600s", run.status, pattern, run.errors);
    if (error) cr_expect(strstr(run.errors, error), "for %s\n%.600s", pattern, run.errors);
}

static void refusal_check(const char *name, const char *pattern, size_t count, const char *error) {
    const char *path = source_write(name, pattern, count);
    run_check(test_run(CAPPED, test_built("bin/kcc"), path, "-o", test_scratch("out.ptx")), pattern, error);
    run_check(host_run("load", path), pattern, error);
}

static void sides_check_in(const char *name, const char *pattern, size_t below, size_t above,
                           const char *error) {
    run_check(test_kcc("-fsyntax-only", "-O0", "-w", source_write(name, pattern, below)), pattern, NULL);
    refusal_check(name, pattern, above, error);
}

static void sides_check(const char *pattern, size_t below, size_t above, const char *error) {
    sides_check_in("limit.kc", pattern, below, above, error);
}

// For a pattern that makes one of the limit's things in each copy, and `others` outside them.
#define edge_check(id, others, pattern)                                                                      \
    sides_check(pattern, LIMIT_##id - (others), LIMIT_##id - (others) + 1, OVER_LIMIT(id))

Test(limits, the_manual_has_each) {
    static const struct {
        const char *most, *what;
    } limits[] = {
#define LIMIT(id, most, what) {#most, what},
#include "support/limits.def"
#undef LIMIT
    };
    const char *manual = test_read(test_data("docs/language.md"), NULL);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const char *most = limits[i].most, *grouped = "";
        for (size_t left = strlen(most); left; left--, most++)
            grouped = test_format("%s%c%s", grouped, *most, left % 3 == 1 && left > 1 ? "," : "");
        const char *row = test_format("| %s | %s |", limits[i].what, grouped);
        cr_expect(strstr(manual, row), "no row %s", row);
    }
}

Test(limits, files) {
    source_write("kibibyte.h", "/*` `*/", 1020);
    sides_check("`#include \"kibibyte.h\"\n`", LIMIT_SOURCE / 1050, LIMIT_SOURCE / 1024, OVER_LIMIT(SOURCE));
    refusal_check("long.kc", "`                                                                `",
                  LIMIT_SOURCE / 64 + 1, OVER_LIMIT(SOURCE));
    test_write("empty.h", "");
    edge_check(INCLUSIONS, 0, "`#include \"empty.h\"\n`");
    edge_check(INCLUDE_DEPTH, 0, "#if __COUNTER__ < @\n#include __FILE__\n#endif\n");
}

Test(limits, macros) {
    edge_check(MACRO_PARAMETERS, 1, "#define F(`a@, `z)\n");
    edge_check(MACRO_DEPTH, 0, "#define F(x) x\nint x = `F(`1`)`;");
    edge_check(CONDITION_DEPTH, 0, "#if `(`1`)`\n#endif\n");
    sides_check("#define A0\n`#define A$ A@ A@\n`A@", 20, 40, OVER_LIMIT(EXPANSION));
    sides_check("#define P(x) x##x\n#define D(x) P(x)\nint `D(`a`)`;", 12, 40, OVER_LIMIT(EXPANSION));
}

Test(limits, tokens) {
    edge_check(TOKENS, 0, "`;`");
    edge_check(NAME, 0, "int `x`;");
    edge_check(NAME, 0, "int x = `0`;");
}

Test(limits, nesting) {
    static const char *const patterns[] = {
        KERNEL("x = n` + n`;"),     KERNEL("x = `- `n;"),
        KERNEL("`x = `n;"),         KERNEL("`{`x++;`}`"),
        KERNEL("x = `abs(`n`)`;"),  KERNEL("x = `(char)`n;"),
        KERNEL("x = `n ? 1 : `2;"), KERNEL("`if (n > 1) x--; else `x++;"),
        "int x = `{`1`}`;",         "void f0(void) {} `void f$(void) { f@(); }`" KERNEL("f@();"),
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        sides_check(patterns[i], LIMIT_NESTING - 10, LIMIT_NESTING + 1, OVER_LIMIT(NESTING));
    sides_check("int x = `(`1`)`;", LIMIT_NESTING, 1000000, OVER_LIMIT(NESTING));
    edge_check(TYPE_DEPTH, 0, "int `*`p;");
    edge_check(TYPE_DEPTH, 0, "int a`[1]`;");
    edge_check(TYPE_DEPTH, 0, "typedef int T0; `typedef struct { T@ member; } T$;`");
    edge_check(LOOP_DEPTH, 0, KERNEL("`for (int j = 0; j < n; j++)` x += a[x];"));
    refusal_check("deep.kc", KERNEL("`l@: x = a[x];` `if (x == @) goto l@;`"), 20000, OVER_LIMIT(LOOP_DEPTH));
}

Test(limits, instances) {
    edge_check(INSTANCE_DEPTH, 0,
               "int f([specialize] int n) { return n > 1 ? f(n - 1) : 0; }" KERNEL("x = f(@);"));
    edge_check(INSTANCES, 0, "void f([specialize] int n) {} void g(void) { `f(@);` }");
    sides_check_in("limit.cu",
                   "`struct S@ {}; __device__ void f(S@ *s) {}` __global__ void k(S0 *s) { f(s); }",
                   LIMIT_OVERLOADS, LIMIT_OVERLOADS + 1, OVER_LIMIT(OVERLOADS));
}

Test(limits, templates) {
    static const char *const chains[] = {
        "template <int N> struct S { enum { n = S<N - 1>::n + 1 }; }; template <> struct S<0> { enum { n }; "
        "};"
        "__global__ void k(int *p) { *p = S<@>::n; }",
        "template <int N> __device__ int f() { if constexpr (N) return f<N - 1>(); else return 0; }"
        "__global__ void k(int *p) { *p = f<@>(); }",
    };
    for (size_t i = 0; i < COUNT_OF(chains); i++)
        sides_check_in("limit.cu", chains[i], LIMIT_INSTANCE_DEPTH - 2, 1000000, OVER_LIMIT(INSTANCE_DEPTH));
    sides_check_in(
        "limit.cu",
        "template <int D, long N> __device__ int f() { if constexpr (D) return f<D - 1, 2 * N>() + "
        "f<D - 1, 2 * N + 1>(); else return N; } __global__ void k(int *p) { *p = f<@, 1>(); }",
        10, 60, OVER_LIMIT(INSTANCES));
    sides_check_in("limit.cu", "__global__ void k(int *p) { *p = std::make_index_sequence<@>::size(); }",
                   LIMIT_PACK, LIMIT_PACK + 1, OVER_LIMIT(PACK));
    refusal_check(
        "limit.cu",
        "template <class... T> __device__ void f(T... x) { f(x..., x...); } __global__ void k() { f(1); }", 0,
        OVER_LIMIT(PACK));
    sides_check_in("limit.cu",
                   "constexpr long f(long n) { long sum = 0; while (n--) sum += n; return sum; }"
                   "__global__ void k() { static_assert(f(@)); }",
                   10000, 1000000000, OVER_LIMIT(EVALUATION));
}

Test(limits, checking) {
    sides_check("void f([specialize] int n) { `;` } void g(void) { `f(@);` }", 2800, 3000,
                OVER_LIMIT(CHECKING));
    sides_check("char a[][@] = {[0 ... @][0 ... @ - 1] = 1};", 1024, 1000000, OVER_LIMIT(CHECKING));
    sides_check("int a[1][1 << 20] = {`[0] = {1},`};", 100, 1000, OVER_LIMIT(CHECKING));
}

Test(limits, sizes) {
    edge_check(DATA, 0, "char a[@] = {1};");
    sides_check("`char a@[1 << 20] = {1};`", LIMIT_DATA >> 20, (LIMIT_DATA >> 20) + 1, OVER_LIMIT(DATA));
    sides_check("void f(void) { char a[@]; }", LIMIT_LOCAL, LIMIT_LOCAL + 1, "a thread has at most");
    sides_check("struct S { char a[@]; }; [kernel] void k(struct S s) {}", LIMIT_ARGUMENTS,
                LIMIT_ARGUMENTS + 1, "arguments take at most");
    sides_check("[constant] char a[@];", LIMIT_CONSTANTS, LIMIT_CONSTANTS + 1, "constant");
    sides_check("typedef char Huge[1L << 40][@];", 128, 129, "too large");
    sides_check("struct B { char c[@]; }; void f(struct B *b) { b[0] = b[1]; }", INT32_MAX, 1UL << 31,
                "too large to copy");
}

#define DOUBLING(attribute)                                                                                  \
    "int f0(int x) { return x * x; } `" attribute " int f$(int x) { return f@(f@(x)); }`"

Test(limits, instructions) {
    sides_check(DOUBLING("__attribute__((always_inline))") KERNEL("x = f@(x);"), 16, 40,
                OVER_LIMIT(FUNCTION));
    sides_check(KERNEL("`x *= x;`"), LIMIT_FUNCTION / 4 - 10, LIMIT_FUNCTION / 4, OVER_LIMIT(FUNCTION));
    sides_check("int f(int x) { `x *= x;` return x; } `[kernel] void k@(int *p) { *p = f(*p); }`", 1000, 1500,
                OVER_LIMIT(MODULE));
    sides_check(KERNEL("`int v@ = 0;` switch (x) { `case @: v@ = 1; break;` } `x += v@;`"), 1000, 20000,
                OVER_LIMIT(JOINED));
}

Test(limits, memory) {
    sides_check_in(
        "limit.cu",
        "__device__ int f0(void) { return threadIdx.x; }"
        "`__device__ int f$(int x = f@() + f@()) { return x; }` __global__ void k(int *p) { *p = f@(); }",
        12, 40, OVER_LIMIT(MEMORY));
}

// Returns the IR that the back end gets, followed by the warnings.
static const char *growth_run(const char *pattern, size_t count) {
    TestRun run = test_run(CAPPED, test_built("bin/kcc"), source_write("growth.kc", pattern, count), "--emit",
                           "nvvm", "-o", "-");
    run_check(run, pattern, NULL);
    return test_format("%s%s", run.output, run.errors);
}

// Each request is either passed on, or dropped with a warning.
static void unrolling_check(const char *pattern, size_t count, size_t requests, bool drops) {
    const char *output = growth_run(pattern, count);
    size_t kept = occurrences(output, "!llvm.loop"), dropped = occurrences(output, "-Wunroll-limit");
    cr_expect(kept + dropped == requests && (dropped > 0) == drops && (kept || requests == 1),
              "%zu kept and %zu dropped in %s", kept, dropped, pattern);
}

#define UNROLLED(trips, body) "\n[unroll] for (int j = 0; j < " #trips "; j++) " body

// With no tensor, a kernel is built only once.
#define PLAIN(statements) "[kernel] void k(int *p, int x, int n) {" statements "*p = x; }"

Test(limits, unrolling) {
    static const char counted[] = PLAIN("[unroll(@)] for (int j = 0; j < 2000000; j++) x *= x;"),
                      unbounded[] = PLAIN("[unroll(@)] for (int j = 0; j < n; j++) x *= x;");
    static const char nested[] = PLAIN("`" UNROLLED(32, "") "` x *= x;"),
                      chained[] = PLAIN("`" UNROLLED(15000, "x *= x;") "`"),
                      spread[] = "`[kernel] void k@(int *p) {" UNROLLED(20000, "*p *= j;") "}`",
                      called[] = "`__attribute__((noinline))` int f(int x) {" UNROLLED(
                          1000, "x *= x;") "return x; }" PLAIN(UNROLLED(1000, "x = f(x);"));
    unrolling_check(unbounded, LIMIT_UNROLL_FACTOR, 1, false);
    unrolling_check(unbounded, LIMIT_UNROLL_FACTOR + 1, 1, true);
    unrolling_check(counted, 10000, 1, false);
    unrolling_check(counted, 1000000, 1, true);
    unrolling_check(nested, 3, 3, false);
    unrolling_check(nested, 5, 5, true);
    unrolling_check(chained, 2, 2, false);
    unrolling_check(chained, 5, 5, true);
    unrolling_check(spread, 15, 15, false);
    unrolling_check(spread, 50, 50, true);
    unrolling_check(called, 1, 2, false);
    unrolling_check(called, 0, 2, true);
}

Test(limits, inlining) {
    static const char doubling[] = DOUBLING("") KERNEL("x = f@(x);");
    cr_expect_eq(occurrences(growth_run(doubling, 16), "noinline"), 0);
    cr_expect_gt(occurrences(growth_run(doubling, 30), "noinline"), 0);
}

// IR text skips the front end, but not the limits on code.
Test(limits, ir_text) {
    static const char barrier[] = "  builtin sync_threads\n";
    const char *source = test_write("one.kc", "[kernel] void k(void) { sync_threads(); }");
    const char *text = test_kcc(source, "--emit", "ir", "-o", "-").output, *body = strstr(text, "  builtin");
    cr_assert(body, "%s", text);
    for (int over = 0; over < 2; over++) {
        const char *more =
            test_read(source_write("more", test_format("`%s`", barrier), LIMIT_FUNCTION - 2 + over), NULL);
        const char *path =
            test_write("many.kir", test_format("%.*s%s%s", (int)(body - text), text, more, body));
        run_check(over ? host_run("load", path) : test_kcc("-fsyntax-only", "-O0", path), "barriers",
                  over ? OVER_LIMIT(FUNCTION) : NULL);
    }
}

Test(limits, messages) {
    TestRun run = test_kcc("-fsyntax-only", source_write("errors.kc", "`int a@ = b@;\n`", 1000));
    cr_expect_eq(occurrences(run.errors, "error: "), LIMIT_ERRORS);
    run = test_kcc("-fsyntax-only", source_write("warnings.kc", KERNEL("`int unused@;\n`"), 1000));
    cr_expect_eq(occurrences(run.errors, "warning: "), LIMIT_WARNINGS);
}

// What runs on the caller's own stack: the manifest, the launch's expressions, and a formula's text.
Test(limits, small_stack) {
    static const struct {
        const char *verb, *pattern;
        size_t count;
        const char *error;
    } cases[] = {
        {"load", "typedef int T0; `typedef struct { T@ m; } T$;` [kernel] void k(T@ t) {}", LIMIT_TYPE_DEPTH,
         NULL},
        {"launch", KERNEL("x = `-(`x`)`;"), LIMIT_NESTING - 10, NULL},
        {"launch", "[kernel] void k(int a[N], int b[N` / n`], int n) {}", 16, NULL},
        {"launch", "[kernel] void k(int a[N], int b[N` / n`], int n) {}", LIMIT_NESTING - 10,
         "must be known at launch"},
        {"launch", KERNEL("`[shared] char s@[n]; s@[0] = 1;`"), 50, NULL},
        {"map", "`~`x", LIMIT_NESTING - 10, NULL},
        {"map", "`(`x`)`", 1000000, OVER_LIMIT(NESTING)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        run_check(host_run(cases[i].verb, source_write("stack.kc", cases[i].pattern, cases[i].count)),
                  cases[i].pattern, cases[i].error);
}
