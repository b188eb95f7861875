// A variant runs only when the launch meets every fact that it assumed.
#include "tests/tuner/spy.h"

TestSuite(signatures, .fini = spy_close, .timeout = 120);

enum { SIDE = 32 };

static kcc_tensor *slice(const kcc_tensor *tensor, int dimension, int64_t begin, int64_t length) {
    kcc_tensor *view;
    assert_ok(kcc_tensor_slice(tensor, dimension, begin, begin + length, &view));
    return view;
}

#define assert_runs(expected, kernel, ...)                                                                   \
    do {                                                                                                     \
        assert_ok(kcc_launch(kernel, __VA_ARGS__));                                                          \
        cr_assert_eq(spy.last, expected);                                                                    \
    } while (0)

Test(signatures, every_fact_counts_and_no_address_does) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    kcc_kernel *scale = spy_kernel("[kernel] void scale(const int a[H][W], int b[H][W], int k, float f) {\n"
                                   "    long x = globalIdx.x, y = globalIdx.y;\n"
                                   "    if (x < W && y < H) b[y][x] = a[y][x] * k + (int)f;\n"
                                   "}\n");
    kcc_shape square = KCC_SHAPE(SIDE, SIDE);
    kcc_config config = {.threads = {SIDE, SIDE}};
    kcc_tensor *wide = spy_tensor(KCC_SHAPE(SIDE, 2 * SIDE)), *tall = spy_tensor(KCC_SHAPE(2 * SIDE, SIDE));
    kcc_tensor *a = slice(wide, 1, 0, SIDE), *b = spy_tensor(square);
    settle(scale, config, a, b, 3, 1.0);

    assert_runs(0, scale, config, a, spy_tensor(square), 3, 2.0);
    assert_runs(0, scale, config, slice(wide, 1, 4, SIDE), slice(tall, 0, 1, SIDE), 3, 1.0);
    assert_runs(KCC_GENERAL, scale, config, a, b, 4, 1.0);
    assert_runs(KCC_GENERAL, scale, config, slice(a, 0, 0, SIDE - 1), slice(b, 0, 0, SIDE - 1), 3, 1.0);
    assert_runs(KCC_GENERAL, scale, config, spy_tensor(square), b, 3, 1.0);      // a stride
    assert_runs(KCC_GENERAL, scale, config, slice(wide, 1, 1, SIDE), b, 3, 1.0); // alignment
    assert_runs(KCC_GENERAL, scale, KCC_CONFIG(.threads = {SIDE, SIDE / 2}), a, b, 3, 1.0);
    assert_runs(KCC_GENERAL, scale, KCC_CONFIG(.grid = {2, 2}, .block = {16, 8}), a, b, 3, 1.0);
    assert_runs(0, scale, config, a, b, 3, 1.0);
}

Test(signatures, overlap_counts_and_a_pointer_covers_its_whole_allocation) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    kcc_kernel *add = spy_kernel("[kernel] void add(const int a[N], const int *b, int c[N]) {\n"
                                 "    long i = globalIdx.x;\n"
                                 "    if (i < N) c[i] = a[i] + b[i];\n"
                                 "}\n");
    kcc_config config = {.threads = {SIDE}};
    kcc_tensor *whole = spy_tensor(KCC_SHAPE(2 * SIDE)), *apart = spy_tensor(KCC_SHAPE(SIDE));
    kcc_tensor *low = slice(whole, 0, 0, SIDE), *high = slice(whole, 0, SIDE, SIDE);
    settle(add, config, low, apart, high);
    assert_runs(0, add, config, high, apart, low);
    assert_runs(KCC_GENERAL, add, config, low, apart, low);
    assert_runs(KCC_GENERAL, add, config, apart, low, high);
    assert_runs(KCC_GENERAL, add, config, low, KCC_POINTER(kcc_tensor_data(apart)), high);
}

Test(signatures, an_argument_that_keeps_changing_is_not_folded_but_the_rest_is) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    Ramp ramp = ramp_create();
    int step = 0;
    while (step < 10) ramp_launch(&ramp, step++, NULL);
    while (!tuning_awaited(ramp.kernel).settled) ramp_launch(&ramp, step++, NULL);
    const char *text = explanation_of(ramp.kernel);
    assert_contains(text, "N = 1000");
    cr_assert_null(strstr(text, "k = "), "%s", text);
    for (step = -3; step < 10; step++) {
        ramp_launch(&ramp, step, NULL);
        cr_assert_eq(spy.last, 0);
    }
    ramp_check(&ramp);

    spy_open("auto");
    ramp = ramp_create();
    ramp_launch(&ramp, 12345, NULL);
    cr_assert_eq(spy.last, 0);
    ramp_check(&ramp);
}

Test(signatures, each_of_a_few_values_is_folded) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    Ramp ramp = ramp_create();
    for (int i = 0; i < 100; i++) ramp_launch(&ramp, i % 4, NULL);
    ramp_settle(&ramp, 2);
    assert_contains(explanation_of(ramp.kernel), "k = 2");
}

Test(signatures, sizes_that_never_repeat_cost_nothing_and_displace_no_winner) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);
    Spy before = spy;
    for (int64_t blocks = 1; blocks < 500; blocks++)
        assert_ok(kcc_launch(ramp.kernel, KCC_CONFIG(.grid = {blocks}, .block = {1}), ramp.a, 0));
    cr_assert_eq(spy.timings, before.timings);
    cr_assert_eq(spy.loads, before.loads);
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, 0);
}

Test(signatures, a_kernel_keeps_a_bounded_number_of_variants) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    // A volatile store leaves one candidate, so this compiles little.
    kcc_kernel *mark = spy_kernel("[kernel] void mark(volatile int *a) { *a = 1; }");
    kcc_tensor *a = spy_tensor(KCC_SHAPE(1));
    for (int64_t blocks = 1; blocks <= 35; blocks++) {
        settle(mark, KCC_CONFIG(.grid = {blocks}, .block = {1}), a);
        cr_assert_eq(tuning_of(mark).chosen, 0);
        cr_assert_eq(spy.loads - spy.unloads, 1 + (blocks < 32 ? blocks : 32));
    }
}

Test(signatures, each_generic_instance_is_tuned_apart) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    kcc_kernel *set = spy_kernel("[kernel, generic(T)] void set(T a[N]) { a[globalIdx.x] = 1; }");
    kcc_tensor *floats;
    assert_ok(kcc_tensor_create(spy.device, KCC_F32, KCC_SHAPE(256), &floats));
    settle(set, KCC_CONFIG(.threads = {256}), floats);
    assert_contains(explanation_of(set), "kernel: set for float\n");
    assert_runs(KCC_GENERAL, set, KCC_CONFIG(.threads = {256}), spy_tensor(KCC_SHAPE(256)));
    assert_runs(0, set, KCC_CONFIG(.threads = {256}), floats);
}
