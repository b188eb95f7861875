// What reaches libNVVM, judged by the PTX that comes back. libNVVM's verifier reads each module first.
#include "tests/compiler/fixture.h"

#include <stdlib.h>

static const char *ptx_with(const char *path, const char *source, CompilerOptions options) {
    options.verify = true;
    CompilerRequest request = {
        .path = path, .text = source, .options = options, .emit = COMPILER_EMIT_BINARY};
    for (const char *arch = TEST_ARCHITECTURES; (arch = strchr(arch, '_'));) {
        request.target = (uint32_t)strtoul(++arch, NULL, 10);
        request_expect(request, COMPILER_OK);
    }
    request.target = 90;
    request.emit = COMPILER_EMIT_PTX;
    return request_expect(request, COMPILER_OK);
}

static const char *ptx_of(const char *source) { return ptx_with(NULL, source, (CompilerOptions){0}); }

Test(writer, plain_parameters_have_cudas_layout) {
    const char *ptx =
        ptx_of("struct P { char c; double d; };"
               "[kernel] void k(char c, struct P p, float *out, int n) { out[n] = c + p.c + p.d; }");
    assert_contains(ptx, ".param .u8 k_param_0");
    assert_contains(ptx, ".param .align 8 .b8 k_param_1[16]");
    assert_contains(ptx, ".param .u32 k_param_3\n)");
}

Test(writer, only_the_source_fuses) {
    const char *source = "[kernel] void k(float *p) { float product = p[0] * p[1]; p[2] = product + p[3]; "
                         "p[4] = p[5] / p[6]; }";
    const char *exact = ptx_of(source), *fast = ptx_with(NULL, source, (CompilerOptions){.fast_math = true});
    cr_assert(strstr(exact, "mul.rn.f32") && strstr(exact, "div.rn.f32") && !strstr(exact, "fma"), "%s",
              exact);
    cr_assert(strstr(fast, "fma") && !strstr(fast, "div.rn"), "%s", fast);
}

Test(writer, all_checks_share_one_report_and_use_no_stack) {
    const char *ptx =
        ptx_of("[kernel] void k(const int a[], const int b[], int c[]) { c[a[globalIdx.x]] = b[a[0]]; }");
    cr_assert_eq(occurrences(ptx, "atom.global.exch"), 1, "%s", ptx);
    cr_assert(!strstr(ptx, ".local") && !strstr(ptx, "call"), "%s", ptx);
}

Test(writer, vectors_cross_memory_whole) {
    const char *ptx = ptx_of("[kernel] void k(const float4 *a, float4 *b) { float4 v = a[threadIdx.x]; v.x "
                             "+= v.y; b[threadIdx.x] = v; }");
    cr_assert(occurrences(ptx, "ld.global") == 1 && occurrences(ptx, "st.global") == 1, "%s", ptx);
}

Test(writer, atomics_keep_their_order_and_scope) {
    const char *ptx = ptx_of("[kernel] void k(int *p, float *f) {"
                             "  [shared] int s; atomic_add(&s, 1); atomic_add(f, 1.f);"
                             "  atomic_store(p, atomic_load(p + 1, memory_order_acquire, "
                             "memory_scope_system), memory_order_release);"
                             "  atomic_fence(memory_order_seq_cst, memory_scope_block); }");
    static const char *const parts[] = {"shared.add.u32", "global.add.f32", "ld.acquire.sys",
                                        "st.release.gpu", "fence.sc.cta"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) assert_contains(ptx, parts[i]);
}

Test(writer, an_atomic_whose_result_is_not_used_does_not_wait) {
    const char *ptx = ptx_of("[kernel] void k(int *p, double *d) { atomic_max(p + threadIdx.x, 3); "
                             "atomic_add(d, 1.); p[99] = atomic_or(p, 1); }");
    assert_contains(ptx, "red.relaxed.gpu.global.max.s32");
    assert_contains(ptx, "red.relaxed.gpu.global.add.f64");
    cr_assert_eq(occurrences(ptx, "atom."), 1, "%s", ptx);
}

Test(writer, blocks_and_unrolling_are_passed_on) {
    const char *source = "[kernel, block(32, 2)] void k(float *p, int n) { [unroll(%d)] for (int i = 0; i < "
                         "n; i++) p[i * 5] = 1; }";
    const char *once = ptx_of(test_format(source, 1));
    assert_contains(once, ".reqntid 32, 2, 1");
    cr_assert_eq(occurrences(once, "st.global"), 1, "%s", once);
    cr_assert_geq(occurrences(ptx_of(test_format(source, 8)), "st.global"), 8);
}

Test(writer, data_may_point_to_data) {
    const char *ptx =
        ptx_of("[global] int counts[2]; static const char *const words[] = {\"a\\\"\\\\\\n\", \"\\xff\"};"
               "static int *const ends[] = {counts, counts + 1};"
               "[kernel] void k(int i) { *ends[i] = words[i][1]; }");
    assert_contains(ptx, " counts[8]");
}

Test(writer, printf_gets_lengths_that_the_gpu_knows) {
    CompilerRequest request = {.text = "[kernel] void k(void) { printf(\"%5zu %%z %td\", sizeof(int), 1L); }",
                               .target = 90,
                               .emit = COMPILER_EMIT_NVVM};
    assert_contains(request_expect(request, COMPILER_OK), "%5lu %%z %ld");
    ptx_of(request.text);
}

Test(writer, any_name_of_c_is_a_name_in_ptx) {
    const char *ptx =
        ptx_of("[global] int WARP_SZ; [kernel] void vprintf(void) { printf(\"%d\", WARP_SZ); }"
               "[kernel] void add(void) {} [kernel] void kcc_fault_channel(int a[]) { a[1] = 0; }");
    cr_assert_eq(occurrences(ptx, ".entry"), 3);
    assert_contains(ptx, ".entry add(");
}

Test(writer, line_tables_name_each_file_and_change_no_instruction) {
    const char *source = "#include \"twice.h\"\n[kernel] void k(int *p) {\n  p[0] = twice(p[1]);\n}\n";
    CompilerOptions options = {
        .headers = &(CompilerHeader){"twice.h", "\nint twice(int x) { return x * x; }"}, .header_count = 1};
    const char *plain = ptx_with("a \"b\\.kc", source, options);
    options.line_tables = true;
    const char *ptx = ptx_with("a \"b\\.kc", source, options);
    assert_contains(ptx, "twice.h\"");
    assert_contains(ptx, ".loc\t1 3 ");
    cr_assert_null(strstr(ptx, ", debug"));
    cr_assert_eq(occurrences(ptx, "%r"), occurrences(plain, "%r"));
}
