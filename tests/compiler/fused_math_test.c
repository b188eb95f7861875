// The math functions that are compiled apart. tests/intrinsics compares their bits with nvcc's on a GPU.
#include "tests/compiler/fixture.h"

// sin and j0 share helpers and tables of libdevice's, which each compilation then defines.
static const char source[] = "[kernel] void k(double *a) { a[0] = pow(a[1], a[2]) * j0(a[3]) + sin(a[4]); }";

// As the first release prints it.
static const char stored_ir[] = "kcc-ir 1\n"
                                "file \"power.kc\"\n"
                                "\n"
                                "function void @power(ptr %0, i64 %1) kernel 0 at 0:1:15 {\n"
                                "b0:\n"
                                "  %2 = i1 slt(globalIdx.x, %1) at 0:1:40\n"
                                "  branch(%2) b1 b2 at 0:1:40\n"
                                "b1:\n"
                                "  check(globalIdx.x, %1) at 0:1:78\n"
                                "  %3 = ptr element(%0, globalIdx.x, i64 1) scale=8 at 0:1:78\n"
                                "  %4 = f64 load(%3) align=8 at 0:1:78\n"
                                "  %5 = f64 builtin pow(%4, f64 0x400599999999999a) at 0:1:74\n"
                                "  store(%3, %5) align=8 at 0:1:57\n"
                                "  jump b2 at 0:1:57\n"
                                "b2:\n"
                                "  return at 0:1:100\n"
                                "}\n"
                                "\n"
                                "kcc-manifest 2 1\n"
                                "kernel \"power\" \"\" \"power\" 0 0 1\n"
                                "parameter \"a\" 2 1 0 1 0 0 \"N\" 12 1 8 8 \"double\" 0 2\n"
                                "slot 0 0 0 0 8 0 0\n"
                                "slot 1 0 0 8 8 0 0 0\n"
                                "launch 0 0 0 0 0 0 0 0 0 0 0 0 0 \"\" 0 \"\" 0 2\n"
                                "site 0 \"power.kc\" 1 78 \"a\" 0\n"
                                "site 0 \"power.kc\" 1 57 \"a\" 0 0\n"
                                "end\n";

static const char *ptx_of(const char *text, bool is_prepared) {
    return request_expect(
        (CompilerRequest){.text = text, .is_prepared = is_prepared, .target = 90, .emit = COMPILER_EMIT_PTX},
        COMPILER_OK);
}

Test(fused_math, only_the_functions_may_be_fused) {
    const char *ptx = ptx_of(source, false), *kernel = strstr(ptx, ".entry k(");
    const char *end = strstr(kernel, "\n}\n"), *fusable = strstr(ptx, "mul.f64");
    cr_assert(fusable && fusable > end, "%s", ptx);
    cr_assert_null(strstr(ptx, ".extern .func"));
    cr_assert_null(strstr(ptx, ".visible .func"));
    request_expect((CompilerRequest){.text = source, .target = 90, .emit = COMPILER_EMIT_BINARY},
                   COMPILER_OK);
}

Test(fused_math, stored_ir_keeps_the_bits_of_its_stored_code) {
    const char *printed = request_expect(
        (CompilerRequest){.text = stored_ir, .is_prepared = true, .target = 90, .emit = COMPILER_EMIT_IR},
        COMPILER_OK);
    cr_assert_null(strstr(ptx_of(stored_ir, true), "mul.f64"));
    cr_assert_null(strstr(ptx_of(printed, true), "mul.f64"));
}
