// What gcc -E cannot judge: messages, limits, pragmas and built-in names.
#include "tests/preprocessor/fixture.h"

Test(macro, mistakes_are_named_once) {
    static const char *const cases[][2] = {
        {"#define", "1:8: error: #define needs a macro's name"},
        {"#define F(a, a)", "1:14: error: the macro already has a parameter"},
        {"#define F(a", "expected ')' after"},
        {"#define F(a) #b", "1:14: error: '#' must be followed"},
        {"#define F(a) a ##", "'##' needs a token on each side"},
        {"#define F(...) __VA_OPT__(", "__VA_OPT__ needs parentheses"},
        {"#define F(a, b) a##b\nF(+, -)", "pasting '+' and '-' does not give one token"},
        {"#define F(a, b) a##b\nF(/, *)", "pasting '/' and '*' does not give one token"},
        {"#define F(a, b)\nF(1)", "2:1: error: macro 'F' takes 2 arguments, but is given 1"},
        {"#define F(a)\nF(1", "2:1: error: the arguments of macro 'F' have no closing ')'"},
        {"#if 1\n", "1:2: error: this conditional has no #endif"},
        {"#if 0\n", "1:2: error: this conditional has no #endif"},
        {"#endif", "#endif without #if"},
        {"#if 1\n#else\n#elif 1\n#endif", "3:2: error: #elif after #else"},
        {"#if\n#endif", "expected a value"},
        {"#if 1 1\n#endif", "expected an operator"},
        {"#if (1\n#endif", "expected ')'"},
        {"#if 1.5\n#endif", "a floating constant is not allowed"},
        {"#if 1 / 0\n#endif", "division by zero"},
        {"#if F(1)\n#endif", "'F' is not a function-like macro"},
        {"#inclde <a>", "unknown directive '#inclde'; did you mean '#include'?"},
        {"#include a", "expected a header's name"},
        {"#line x", "#line needs a line number"},
        {"#error it's  over", "error: #error it's  over"},
        {"_Pragma(1)", "_Pragma needs a string"},
        {"a /* b", "1:3: error: this comment is never closed"},
        {"a \"b", "1:3: error: this \" is not closed"},
        {"a @", "stray '@'"},
        {"a\xC2\xA0= 1", "1:2: error: stray character U+00A0"},
        {"#pragma pack(push, 3)\n", "1:20: error: #pragma pack takes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = preprocess_text(cases[i][0]);
        assert_message(outcome, cases[i][1]);
        cr_assert_eq(outcome.diagnostics->error_count, 1, "%s", outcome.messages);
    }
}

Test(macro, only_a_different_definition_warns) {
    assert_tokens(preprocess_text("#define A 1 + 2\n#define A  1  +  2\n#define M_PI 3\nA M_PI"), "1 + 2 3");
    assert_tokens(preprocess_text("#include <limits.h>\nINT_MAX\n#define INT_MAX 7\nINT_MAX"),
                  "2147483647 7");
    assert_message(preprocess_text("#define A 1\n#define A 2"), "2:9: warning: 'A' is redefined");
}

static Outcome nesting_run(size_t depth) {
    return preprocess_text(
        test_format("#define F(x) x\n%s1%s", text_repeat("F(", depth), text_repeat(")", depth)));
}

Test(macro, limits) {
    assert_tokens(nesting_run(256), "1");
    assert_message(nesting_run(257), OVER_LIMIT(MACRO_DEPTH));
    assert_message(preprocess_text(test_format("#if %s1\n#endif", text_repeat("(", 100000))),
                   OVER_LIMIT(CONDITION_DEPTH));
    assert_message(preprocess_text(test_format("#define D(x) x x\n#define N(x)\n#define E(x) N(x)\nE(%s1%s)",
                                               text_repeat("D(", 60), text_repeat(")", 61))),
                   OVER_LIMIT(EXPANSION));
    assert_message(preprocess_text(test_format("#define P(x) x##x\n#define D(x) P(x)\n%sa%s",
                                               text_repeat("D(", 60), text_repeat(")", 60))),
                   OVER_LIMIT(EXPANSION));
}

Test(macro, unroll_is_passed_on) {
    assert_tokens(
        preprocess_text(
            "#define N 4\n#pragma unroll N\na\n#pragma omp x\n_Pragma(\"unroll\") b\n#pragma nounroll"),
        "#pragma unroll 4 end of pragma a #pragma unroll end of pragma b #pragma unroll 1 end of pragma");
}

Test(macro, definitions_from_options) {
    const char *defines[] = {"A", "B=x=y", "F(x)=x+1", "E=", "NDEBUG"};
    assert_tokens(
        preprocess_text("A B F(2) E assert(0)", .defines = defines, .define_count = COUNT_OF(defines)),
        "1 x = y 2 + 1 ( ( void ) 0 )");
    assert_message(preprocess_text("", .defines = (const char *[]){"A=1\n#error"}, .define_count = 1),
                   "must be on one line");
}

Test(macro, use_of_the_architecture_is_recorded) {
    Outcome outcome = preprocess_text("__KCC__ __KCC_ARCH__", .arch = 90);
    assert_tokens(outcome, "1 90");
    cr_assert(outcome.preprocessed.used_arch);
    cr_assert_not(preprocess_text("#ifdef __KCC_ARCH__\n#endif", .arch = 90).preprocessed.used_arch);
    cr_assert(preprocess_text("#if __CUDA_ARCH__ != 900\n#error\n#endif", .arch = 90, .cuda = true)
                  .preprocessed.used_arch);
}

Test(prelude, only_what_is_mentioned_is_loaded) {
    cr_assert_str_eq(preprocess_text("#include <math.h>\n#include <string.h>\nint x;").prelude, "");
    cr_assert_str_eq(preprocess_text("half x;").prelude, "typedef _Float16 half ;");
    cr_assert_str_eq(
        preprocess_text("", .instances = &(InstanceRequest){"k", "half,3"}, .instance_count = 1).prelude,
        "typedef _Float16 half ;");
    cr_assert_str_eq(preprocess_text("true false").prelude, "enum { false , true } ;");
}

Test(prelude, needs_come_first_and_users_macros_stay_out) {
    const char *prelude = preprocess_text("#define x 1\n#define float int\nmake_float2").prelude;
    assert_contains(prelude, "float2 { float x , y ; } float2 ; static inline float2 make_float2");
}
