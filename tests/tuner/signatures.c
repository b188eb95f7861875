// Which launches share a size class and its winner, and that a variant runs only those that it admits.
#include "tests/tuner/spy.h"

TestSuite(signatures, .fini = spy_close, .timeout = 120);

enum { SIDE = 32, ANY_SIZE = 0, EXACT = 1 };

static kcc_tensor *slice(const kcc_tensor *tensor, int dimension, int64_t begin, int64_t length) {
    kcc_tensor *view;
    assert_ok(kcc_tensor_slice(tensor, dimension, begin, begin + length, &view));
    return view;
}

// Rank 0 wins, and its exact candidate is the faster.
static void spy_open_exact(const char *mode) {
    spy_open(mode);
    for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = i ? 3 : 0.5;
    spy.exact_ratio = 0.4;
}

// A graph's launch takes the leader, and is never a trial.
#define assert_runs(expected, kernel, ...)                                                                   \
    do {                                                                                                     \
        kcc_graph *graph_;                                                                                   \
        assert_ok(kcc_graph_begin(kcc_device_stream(spy.device)));                                           \
        assert_ok(kcc_launch(kernel, __VA_ARGS__));                                                          \
        assert_ok(kcc_graph_end(kcc_device_stream(spy.device), &graph_));                                    \
        cr_assert_eq(spy.last, expected, "it ran %d:\n%s", spy.last, explanation_of(kernel));                \
        kcc_graph_free(graph_);                                                                              \
    } while (0)

Test(signatures, every_fact_counts_for_an_exact_variant_and_no_address_does) {
    spy_open_exact("auto");
    kcc_kernel *scale = spy_kernel("[kernel] void scale(const int a[H][W], int b[H][W], int k, float f) {\n"
                                   "    long x = globalIdx.x, y = globalIdx.y;\n"
                                   "    if (x < W && y < H) b[y][x] = a[y][x] * k + (int)f;\n"
                                   "}\n");
    kcc_shape square = KCC_SHAPE(SIDE, SIDE);
    kcc_config config = {.threads = {SIDE, SIDE}};
    kcc_tensor *wide = spy_tensor(KCC_SHAPE(SIDE, 4 * SIDE)), *tall = spy_tensor(KCC_SHAPE(2 * SIDE, SIDE));
    kcc_tensor *a = slice(wide, 1, 0, SIDE), *b = spy_tensor(square), *other = spy_tensor(square);
    kcc_tensor *shifted = slice(wide, 1, 4, SIDE), *lower = slice(tall, 0, 1, SIDE);
    kcc_tensor *short_a = slice(a, 0, 0, SIDE - 1), *short_b = slice(b, 0, 0, SIDE - 1);
    kcc_tensor *misaligned = slice(wide, 1, 1, SIDE);
    settle(scale, config, a, b, 3, 1.0);

    assert_runs(EXACT, scale, config, a, other, 3, 2.0);
    assert_runs(EXACT, scale, config, shifted, lower, 3, 1.0);
    assert_ok(kcc_launch(scale, config, a, b, 4, 1.0)); // checks the next best, if that has never led
    assert_ok(kcc_sync(spy.device));
    assert_runs(ANY_SIZE, scale, config, a, b, 4, 1.0);
    assert_runs(ANY_SIZE, scale, config, short_a, short_b, 3, 1.0);
    assert_runs(ANY_SIZE, scale, config, other, b, 3, 1.0); // a stride
    assert_runs(ANY_SIZE, scale, KCC_CONFIG(.threads = {SIDE, SIDE / 2}), a, b, 3, 1.0);
    assert_runs(KCC_GENERAL, scale, config, misaligned, b, 3, 1.0);
    assert_runs(KCC_GENERAL, scale, KCC_CONFIG(.grid = {2, 2}, .block = {16, 8}), a, b, 3, 1.0);
    assert_runs(EXACT, scale, config, a, b, 3, 1.0);
}

Test(signatures, overlap_counts_and_a_pointer_covers_its_whole_allocation) {
    spy_open_exact("auto");
    kcc_kernel *add = spy_kernel("[kernel] void add(const int a[N], const int *b, int c[N]) {\n"
                                 "    long i = globalIdx.x;\n"
                                 "    if (i < N) c[i] = a[i] + b[i];\n"
                                 "}\n");
    kcc_config config = {.threads = {SIDE}};
    kcc_tensor *whole = spy_tensor(KCC_SHAPE(2 * SIDE)), *apart = spy_tensor(KCC_SHAPE(SIDE));
    kcc_tensor *low = slice(whole, 0, 0, SIDE), *high = slice(whole, 0, SIDE, SIDE);
    kcc_argument bare = KCC_POINTER(kcc_tensor_data(apart));
    settle(add, config, low, apart, high);
    assert_runs(EXACT, add, config, high, apart, low);
    assert_runs(KCC_GENERAL, add, config, low, apart, low);
    assert_runs(KCC_GENERAL, add, config, apart, low, high);
    assert_runs(KCC_GENERAL, add, config, low, bare, high);
}

Test(signatures, an_argument_that_keeps_changing_is_not_folded_but_the_rest_is) {
    spy_open_exact("auto");
    Ramp ramp = ramp_create();
    int step = 0;
    while (step < 10) ramp_launch(&ramp, step++, NULL);
    while (!tuning_awaited(ramp.kernel).settled) ramp_launch(&ramp, step++, NULL);
    const char *text = explanation_of(ramp.kernel);
    assert_contains(text, "N = 1000");
    cr_assert_null(strstr(text, "k = "), "%s", text);
    for (step = -3; step < 0; step++) {
        ramp_launch(&ramp, step, NULL);
        cr_assert_eq(spy.last, EXACT);
    }
    ramp_check(&ramp);

    spy_open("auto");
    ramp = ramp_create();
    ramp_launch(&ramp, 12345, NULL);
    cr_assert_eq(spy.last, EXACT);
    ramp_check(&ramp);
}

Test(signatures, each_of_a_few_values_is_folded) {
    spy_open_exact("auto");
    Ramp ramp = ramp_create();
    for (int i = 0; i < 100; i++) ramp_launch(&ramp, i % 4, NULL);
    ramp_settle(&ramp, 2);
    assert_contains(explanation_of(ramp.kernel), "k = 2");
}

static void part_launch(const Ramp *ramp, const kcc_tensor *whole, int64_t length) {
    kcc_tensor *part = slice(whole, 0, 0, length);
    assert_ok(kcc_launch(ramp->kernel, KCC_CONFIG(.threads = {length}), part, 1));
    kcc_tensor_free(part);
}

static size_t cache_entries(void) {
    kcc_cache_info cache;
    assert_ok(kcc_cache_describe(&cache));
    return cache.entries;
}

Test(signatures, sizes_that_never_repeat_share_a_winner_and_soon_compile_no_more) {
    spy_open_exact("now");
    Ramp ramp = ramp_create();
    kcc_tensor *whole = spy_tensor(KCC_SHAPE(8192));
    int64_t length = 4096;
    for (int i = 0; i < 8; i++) part_launch(&ramp, whole, length += 37);
    size_t entries = cache_entries();
    Spy before = spy;
    for (int i = 0; i < 80; i++) {
        part_launch(&ramp, whole, length += 37);
        cr_assert_eq(rank_of(spy.last), 0);
    }
    cr_assert_eq(cache_entries(), entries);
    cr_assert_leq(spy.comparisons, before.comparisons + 1);
}

Test(signatures, far_sizes_have_a_winner_of_their_own) {
    spy_open_exact("now");
    Ramp ramp = ramp_create();
    kcc_tensor *whole = spy_tensor(KCC_SHAPE(1 << 15));
    part_launch(&ramp, whole, 1 << 15);
    spy.ratios[1] = 0.1;
    part_launch(&ramp, whole, 1 << 12);
    cr_assert_eq(rank_of(spy.last), 1);
    part_launch(&ramp, whole, 1 << 15);
    cr_assert_eq(rank_of(spy.last), 0);
}

Test(signatures, a_kernel_keeps_a_bounded_number_of_classes_and_displaces_no_winner) {
    spy_open_exact("auto");
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);
    spy.general_time = 1e-6;
    for (int64_t threads = 1; threads < 200; threads++)
        assert_ok(kcc_launch(ramp.kernel, KCC_CONFIG(.grid = {1}, .block = {threads}), ramp.a, 0));
    assert_contains(explanation_of(ramp.kernel), "too many size classes");
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, EXACT);
    ramp_check(&ramp);
}

Test(signatures, each_generic_instance_is_tuned_apart) {
    spy_open_exact("auto");
    kcc_kernel *set = spy_kernel("[kernel, generic(T)] void set(T a[N]) { a[globalIdx.x] = 1; }");
    kcc_tensor *floats, *ints = spy_tensor(KCC_SHAPE(256));
    assert_ok(kcc_tensor_create(spy.device, KCC_F32, KCC_SHAPE(256), &floats));
    settle(set, KCC_CONFIG(.threads = {256}), floats);
    assert_contains(explanation_of(set), "kernel: set for float\n");
    assert_runs(KCC_GENERAL, set, KCC_CONFIG(.threads = {256}), ints);
    assert_ok(kcc_launch(set, KCC_CONFIG(.threads = {256}), floats));
    cr_assert_eq(rank_of(spy.last), 0);
}
