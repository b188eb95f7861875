// Kernels assume small launches. The others must get code of their own, unnoticed: compiled on need at run
// time, and there from the start in a cubin.
#include "tests/runtime/fixture.h"

TestSuite(preconditions, .timeout = 120);

static const char source[] =
    "[global] int launches;\n"
    "[kernel] void sum(const int pairs[N][2], const int extra[], long from, long to, long out[3]) {\n"
    "    out[0] = out[1] = 0;\n"
    "    for (long i = 0; i < N; i++) out[0] += pairs[i][0] * pairs[i][1];\n"
    "    for (long i = 0; i < len(extra); i++) out[0] += extra[i];\n"
    "    for (long i = from; i < to; i++) out[1] += i;\n"
    "    out[2] = ++launches;\n"
    "}\n"
    "[kernel] void mark(const int wanted[], int out[N]) {\n"
    "    if (wanted[blockIdx.x]) out[blockIdx.x] = 7;\n"
    "}\n";

static void assumptions_break(kcc_module *module) {
    kcc_kernel *sum = test_kernel(module, "sum");
    kcc_tensor *pairs = counting(KCC_SHAPE(2, 2)), *extra = counting(KCC_SHAPE(3)),
               *out = zeros(KCC_I64, KCC_SHAPE(3));
    assert_ok(kcc_launch(sum, ONE_THREAD, pairs, extra, 1, 4, out));
    assert_holds(out, long, 9, 6, 1);

    kcc_tensor *spaced = NULL;
    assert_ok(kcc_tensor_slice(counting(KCC_SHAPE(2, 3)), 1, 1, 3, &spaced));
    assert_ok(kcc_launch(sum, ONE_THREAD, spaced, extra, 1, 4, out));
    assert_holds(out, long, 25, 6, 2);

    assert_ok(kcc_launch(sum, ONE_THREAD, pairs, zeros(KCC_I32, KCC_SHAPE(0)), 1, 4, out));
    assert_holds(out, long, 6, 6, 3);

    assert_ok(kcc_launch(sum, ONE_THREAD, pairs, extra, -4, -2, out));
    assert_holds(out, long, 9, -7, 4);

    assert_ok(kcc_launch(sum, ONE_THREAD, pairs, extra, 1L << 40, (1L << 40) + 2, out));
    assert_holds(out, long, 9, (1L << 41) + 1, 5);
}

static void launch_check_break(kcc_module *module) {
    kcc_kernel *mark = test_kernel(module, "mark");
    kcc_tensor *out = zeros(KCC_I32, KCC_SHAPE(2)),
               *wanted = upload(KCC_I32, KCC_SHAPE(4), (int[]){0, 1, 0, 1});
    for (int blocks = 2; blocks <= 3; blocks++) {
        assert_ok(kcc_launch(mark, KCC_CONFIG(.grid = {blocks}, .block = {1}), wanted, out));
        assert_holds(out, int, 0, 7);
    }
    assert_ok(kcc_launch(mark, KCC_CONFIG(.grid = {4}, .block = {1}), wanted, out));
    assert_fails(kcc_sync(test_device()), "index 3 is out of bounds for 'out'");
}

Test(preconditions, each_assumption_may_fail) { assumptions_break(test_module(source)); }

Test(preconditions, a_check_left_to_the_launch_still_faults) { launch_check_break(test_module(source)); }

Test(preconditions, a_cubin_holds_both_forms) {
    test_require_gpu();
    const char *path = test_scratch("k.cubin");
    TestRun run = test_kcc(test_write("k.kc", source), "--arch", "native", "-o", path);
    cr_assert_eq(run.status, 0, "%s", run.errors);
    assumptions_break(test_module_load(path));
    launch_check_break(test_module_load(path));
}
