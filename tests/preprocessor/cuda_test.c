// Which tokens of a CUDA file reach the parser.
#include "tests/preprocessor/fixture.h"

#define GLOBAL "__attribute__ ( ( global ) ) "
#define DEVICE "__attribute__ ( ( device ) ) "
#define preprocess_cuda(...) preprocess_text(__VA_ARGS__, .cuda = true)

Test(cuda, host_code_is_skipped) {
    static const char *const hosts[] = {
        "#include <vector>\n#include \"cuda_runtime.h\"\n#include <thrust/sort.h>\nusing std::vector;",
        "int main() { k<<<1, 2>>>(0); auto f = [&](int x) { return x; }; puts(R\"x(\")} \n)x\"); }",
        "class Timer : public Base<int, 2> { public: Timer() : a{1}, b(2) {} ~Timer(); int n; };",
        "Timer::Timer() : a{1}, b{2} {} Timer::~Timer() {} bool operator<(A a, A b) { return 0; }",
        "template <class T, int N = (1 > 2)> std::vector<std::pair<T, T>> n(T x) { return {}; }",
        "std::map<int, int> n = {{1, 2}}; static float *p, q[1'000]; void (*callback)(int);",
        "const std::string n = \"hidden by the parameter\"; const dim3 p(1, 2);",
        "int f() noexcept { return 1; } namespace c = a::b;",
        "extern \"C\" { void f(void); } static_assert(sizeof(A) == 4); enum class E : int { n };",
        "#pragma pack(push, 1)\nstruct Header { char c; int n; };\n#pragma pack(pop)",
        "REGISTER(unknown, macro)",
        "TEST(a, b) { EXPECT(1); }",
    };
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        assert_tokens(preprocess_cuda(test_format("%s\n__global__ void k(int *p, int n) { *p = n; }\n%s",
                                                  hosts[i], hosts[i])),
                      GLOBAL "void k ( int * p , int n ) { * p = n ; }");
}

// The host's members leave only their prototypes, each after a mark.
Test(cuda, what_a_kernel_needs_gets_through_in_order) {
    assert_tokens(
        preprocess_cuda(
            "typedef float real, other; const int N = 2, M = 3; enum { A, B = N }; int unused;"
            "struct P { real x; P() {} void print() const; } host; __device__ int g(); int g(float);"
            "__device__ int idle() {} extern \"C\" __global__ void k(P p) { B + g(); }"),
        "typedef float real , other ; const int N = 2 , M = 3 ; enum { A , B = N } ; struct P { real x ; "
        "function of the host ; P ( ) ; print ; void print ( ) const ; } ; " DEVICE "int g ( ) ; " GLOBAL
        "void k ( P p ) { B + g ( ) ; }");
    assert_tokens(preprocess_cuda("const int N = 1; __global__ void k() { { int N; } N; }"),
                  "const int N = 1 ; " GLOBAL "void k ( ) { { int N ; } N ; }");
}

Test(cuda, only_operators_that_could_be_called_get_through) {
    assert_tokens(
        preprocess_cuda("struct A {}; struct B {}; __device__ B operator+(A, int);"
                        "__device__ B operator+(const B &, int); B operator+(B, B);"
                        "__device__ void *operator new(size_t n) {} __global__ void k(B b) { b + 1; }"),
        "struct B { } ; " DEVICE
        "B operator + ( const B & , int ) ; function of the host ; B operator + ( B , B ) ; " GLOBAL
        "void k ( B b ) { b + 1 ; }");
}

Test(cuda, unmatched_brackets) {
    assert_message(preprocess_cuda("__global__ void k() {\n f(1;\n}"),
                   "2:3: error: this '(' is never closed");
    assert_message(preprocess_cuda("void f() {}\n}"), "2:1: error: this '}' closes nothing");
}

// The values are those that nvcc 13.0 passes to its preprocessor.
Test(cuda, macros_of_each_architecture) {
    static const struct {
        unsigned arch;
        char suffix;
        const char *values;
    } targets[] = {
        {0, 0, "750 , 750 , 0 , 0 , 0 , 0"},
        {90, 0, "900 , 900 , 0 , 0 , 0 , 0"},
        {90, 'a', "900 , 900 , 900 , 900 , 1 , 0"},
        {100, 'f', "1000 , 1000 , 0 , 1000 , 0 , 0"},
        {100, 'a', "1000 , 1000 , 1000 , 1000 , 0 , 1"},
    };
    static const char *const names[] = {
        "_", "LIST__", "SPECIFIC__", "FAMILY_SPECIFIC__", "FEAT_SM90_ALL", "FEAT_SM100_ALL"};
    const char *text = "__global__ void k() { f(";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        text = test_format("%s%s\n#ifdef __CUDA_ARCH_%s\n__CUDA_ARCH_%s\n#else\n0\n#endif\n", text,
                           i ? "," : "", names[i], names[i]);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Outcome outcome = preprocess_text(test_format("%s); }", text), .cuda = true, .arch = targets[i].arch,
                                          .arch_suffix = targets[i].suffix);
        assert_contains(outcome.source, test_format("( %s )", targets[i].values));
    }
    cr_assert(preprocess_text("#ifdef __CUDA_ARCH_SPECIFIC__\n#endif", .cuda = true).preprocessed.used_arch);
    assert_tokens(
        preprocess_text("#if !__CUDA_ARCH_HAS_FEATURE__(SM103_ALL) || __CUDA_HAS_ARCH_SPECIFIC(100) || "
                        "!__CUDA_HAS_ARCH_FAMILY_SPECIFIC(103)\n#error\n#endif",
                        .cuda = true, .arch = 103, .arch_suffix = 'a'),
        "");
}
