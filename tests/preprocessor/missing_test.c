// A header that a CUDA file lacks is an error just where it could change a kernel.
#include "tests/preprocessor/fixture.h"

#define KERNEL(body) "\n__global__ void k(float *x) {\n" body "\n}\n"

static Outcome lacking(const char *text) {
    test_write("guarded.h", "#ifndef GUARDED\n#define GUARDED\n#define SIZE 4\n#endif");
    return preprocess_text(test_format("#include \"absent.h\"\n%s", text), .path = test_scratch("a.cu"),
                           .cuda = true);
}

Test(missing, headers_that_can_change_device_code) {
    static const char *const texts[] = {
        "#ifndef GAIN\n#define GAIN 1\n#endif" KERNEL("*x *= GAIN;"),
        "#if !defined(IMAGE_H)\n#define IMAGE_H 480\n#endif\n#define HALF (IMAGE_H / 2)" KERNEL("*x = HALF;"),
        "#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif" KERNEL("real r = *x;"),
        "#if LEVEL > 2\n#define sqrtf rsqrtf\n#endif" KERNEL("*x = sqrtf(*x);"),
        "#define N 1\n#if 0\n#elif LARGE\n#undef N\n#define N 2\n#endif" KERNEL("*x = N;"),
        "#define B 0\n#ifdef A\n#undef B\n#define B 1\n#endif\n#if B\n#define C 1\n#else\n#define C "
        "2\n#endif" KERNEL("*x = C;"),
        "#ifdef TRACE\n#define LOG(v) printf(v)\n#else\n#define LOG(v)\n#endif" KERNEL("LOG(\"in\")"),
        "#ifndef N\n#define N 1\n#endif\n#define BOTH(n) int host; __global__ void k(int *x) { *x = n; "
        "}\nBOTH(N)",
        "#ifdef EXACT\n__device__ float f(float x) { return x; }\n#endif\n__device__ double f(double x) { "
        "return 1; }" KERNEL("*x = f(*x);"),
        "#ifdef TIGHT\n#pragma pack(1)\n#endif\nstruct S { char c; int i; };" KERNEL("*x = sizeof(S);"),
        "#ifdef BOUNDED\n__launch_bounds__(32)\n#endif" KERNEL(""),
        "#ifndef SIZED\n#include \"guarded.h\"\n#endif" KERNEL("*x = SIZE;"),
        "#ifndef TILE_H\n#define TILE_H 1\n#endif" KERNEL("*x = TILE_H;"),
        "#undef GAIN\n#include \"later.h\"\n#ifndef GAIN\n#define GAIN 1\n#endif" KERNEL("*x *= GAIN;"),
        "#ifndef DEBUG\n#define NDEBUG\n#endif\n#include <assert.h>" KERNEL("assert(x);"),
        "#ifdef RELEASE\n#define NDEBUG\n#endif\n#include <assert.h>" KERNEL("assert(x);"),
        "#ifdef EXACT\n__device__ float *\nf(float *x);\n#endif\n__device__ float *f(void *);" KERNEL(
            "f(x);"),
        KERNEL("#ifdef CLIP\n*x = 0;\n#endif"),
        KERNEL("#include \"body.inc\""),
        "__device__ float table[] = {1,\n#include \"table.inc\"\n};" KERNEL("*x = sizeof table;"),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *messages = lacking(texts[i]).messages;
        cr_expect(strstr(messages, "error: kernel 'k' depends on"), "%s\ngets:\n%s", texts[i], messages);
    }
    assert_message(lacking(texts[0]), "2:9: note: it could define 'GAIN'");
}

Test(missing, headers_that_only_the_host_needs) {
    static const char *const texts[] = {
        KERNEL(""),
        "#include \"guarded.h\"\n#include \"guarded.h\"" KERNEL("*x = SIZE;"),
        "#ifdef VERBOSE\n#include <stdio.h>\nvoid report() { printf(\"\"); }\n#endif" KERNEL("printf(\"\");"),
        "#ifndef RUNS\n#define RUNS 3\n#endif\nint runs = RUNS;" KERNEL(
            "") "int main() {\n#if CHECK\ncheck();\n#endif\n}",
        "#ifndef _KERNEL_CU_\n#define _KERNEL_CU_" KERNEL("") "\n#endif",
        "#ifdef SECOND\n__global__ void __launch_bounds__(32) second() {}\n#endif\nint n;\n"
        "__launch_bounds__(32)" KERNEL(""),
        "void host(float a) {\n#if SCALE\na = a * sqrtf(a);\n#endif\n}" KERNEL("*x = sqrtf(*x);"),
        "#ifdef _WIN32\n#define N 1\n#else\n#define N 2\n#endif" KERNEL("*x = N;"),
        "#if defined(__CUDACC__) || defined(OTHER)\n#define N 1\n#endif" KERNEL("*x = N;"),
        "#undef GAIN\n#ifndef GAIN\n#define GAIN 1\n#endif" KERNEL("*x *= GAIN;"),
        "#ifndef N\n#define N 1\n#endif\n#undef N\n#define N 2" KERNEL("*x = N;"),
        "#ifndef N\n#define N 1\n#endif\n__device__ int unused() { return N; }" KERNEL(""),
        "#include <assert.h>" KERNEL(
            "#if __CUDA_ARCH__ > 600 && !defined(__CUDA_ARCH_SPECIFIC__)\nassert(x);\n#endif"),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Outcome outcome = lacking(texts[i]);
        cr_expect_eq(outcome.diagnostics->error_count, 0, "%s\ngets:\n%s", texts[i], outcome.messages);
        assert_message(outcome, "warning: cannot find \"absent.h\"");
    }
}

static Outcome with_libraries(const char *test) {
    return preprocess_text(test_format("#include <torch/extension.h>\n#include <cub/cub.cuh>\n#if "
                                       "%s\n#define N 1\n#else\n#define N 2\n#endif" KERNEL("*x = N;"),
                                       test),
                           .path = test_scratch("a.cu"), .cuda = true);
}

Test(missing, a_library_that_is_not_read_could_define_only_its_own_macros) {
    assert_message(with_libraries("TORCH_VERSION_MAJOR >= 2"),
                   "kernel 'k' depends on <torch/extension.h>, which kcc does not read");
    assert_message(with_libraries("defined(CUB_VERSION)"), "kernel 'k' depends on <cub/cub.cuh>");
    cr_expect_str_empty(with_libraries("defined(USE_ROCM) || NCCL_MAJOR").messages);
    cr_expect_str_empty(
        with_libraries("0\n#endif\n#define TORCH_VERSION_MAJOR 2\n#if TORCH_VERSION_MAJOR").messages);
}
