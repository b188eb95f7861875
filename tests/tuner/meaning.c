// What must hold in every variant, shown by pinning each candidate in turn, or with the plan that is at risk.
#include "tests/tuner/spy.h"

TestSuite(meaning, .fini = spy_close, .timeout = 120);

enum { LENGTH = 512 };

static int element(const kcc_tensor *tensor, int index) {
    int host[LENGTH];
    assert_ok(kcc_tensor_read(tensor, host, kcc_tensor_bytes(tensor)));
    return host[index];
}

Test(meaning, pinning_works_with_tuning_off) {
    spy_open("off");
    Ramp ramp = ramp_create();
    int candidate = KCC_UNPINNED;
    while (pin_next(ramp.kernel, &candidate)) ramp_launch(&ramp, 7 - candidate, NULL);
    cr_assert_gt(candidate, 1);
    assert_contains(explanation_of(ramp.kernel), "the kernel is pinned\nvariant: ");
    assert_ok(kcc_tuning_pin(ramp.kernel, candidate));
    assert_fails(kcc_launch(ramp.kernel, KCC_CONFIG(.threads = {RAMP_LENGTH}), ramp.a, 1), "no such variant");
    assert_contains(kcc_last_error(), test_format("candidate %d cannot be built", candidate));
    assert_fails(kcc_tuning_pin(ramp.kernel, -3), "there is no candidate -3");
    assert_ok(kcc_tuning_pin(ramp.kernel, KCC_UNPINNED));
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, KCC_GENERAL);
    ramp_check(&ramp);
}

static const char variables[] = "[global] int total[1];\n"
                                "[constant] int weight;\n"
                                "[kernel] void count(int a[N]) {\n"
                                "    static int calls;\n"
                                "    long i = globalIdx.x;\n"
                                "    if (i == 0) { a[0] = ++calls; total[0] += weight; }\n"
                                "    else if (i < N) a[i] = weight;\n"
                                "}\n";

Test(meaning, variants_share_variables_and_see_the_same_constants) {
    spy_open("off");
    kcc_module *module = spy_module(variables);
    kcc_kernel *count = test_kernel(module, "count");
    kcc_tensor *a = spy_tensor(KCC_SHAPE(LENGTH)), *total, *weight;
    assert_ok(kcc_module_variable(module, "total", &total));
    assert_ok(kcc_module_variable(module, "weight", &weight));
    int calls = 0, sum = 0;
    for (int candidate = KCC_UNPINNED; pin_next(count, &candidate);)
        for (int i = 0; i < 2; i++) { // written before the variant is loaded, and after
            calls++;
            sum += 10 * calls;
            assert_ok(kcc_tensor_fill(weight, 10 * calls));
            assert_ok(kcc_launch(count, KCC_CONFIG(.threads = {LENGTH}), a));
            cr_assert_eq(element(a, 0), calls);
            cr_assert_eq(element(a, LENGTH - 1), 10 * calls);
            cr_assert_eq(element(total, 0), sum);
        }
}

Test(meaning, a_tensor_may_be_a_variable_of_the_module) {
    spy_open("off");
    kcc_module *module = spy_module("[global] int table[512];\n"
                                    "[kernel] void twice(int a[N], int out[N]) {\n"
                                    "    long i = globalIdx.x;\n"
                                    "    a[i] = 1; table[i] = 2; out[i] = a[i];\n"
                                    "}\n");
    kcc_kernel *twice = test_kernel(module, "twice");
    kcc_tensor *table, *out = spy_tensor(KCC_SHAPE(LENGTH));
    assert_ok(kcc_module_variable(module, "table", &table));
    for (int candidate = KCC_UNPINNED; pin_next(twice, &candidate);) {
        assert_ok(kcc_launch(twice, KCC_CONFIG(.threads = {LENGTH}), table, out));
        cr_assert_eq(element(out, 100), 2);
    }
}

Test(meaning, stores_pass_a_barrier_in_launch_sized_shared_memory) {
    spy_open("off");
    kcc_kernel *flip = spy_kernel("[kernel] void flip(int a[N], int out[N], int extra) {\n"
                                  "    [shared] int s[blockDim.x + extra];\n"
                                  "    int t = threadIdx.x, other = blockDim.x - 1 - t, before = a[t];\n"
                                  "    s[t + extra] = t;\n"
                                  "    sync_threads();\n"
                                  "    a[other] = before + 1;\n"
                                  "    sync_threads();\n"
                                  "    out[t] = 1000 * (a[t] - before) + s[other + extra];\n"
                                  "}\n");
    kcc_tensor *a = spy_tensor(KCC_SHAPE(256)), *out = spy_tensor(KCC_SHAPE(256));
    int extra = kcc_device_describe(spy.device)->max_shared_bytes > 48 << 10 ? 13000 : 10000;
    for (int candidate = KCC_UNPINNED; pin_next(flip, &candidate);) {
        assert_ok(kcc_launch(flip, KCC_CONFIG(.threads = {256}), a, out, extra));
        cr_assert_eq(element(out, 5), 1250);
    }
}

static const char gather[] = "[kernel] void gather(const int at[N], int a[N]) {\n"
                             "    long i = globalIdx.x;\n"
                             "    if (i < N) a[i] = at[at[i]];\n"
                             "}\n";

static kcc_tensor *indices_with_one_wrong(void) {
    kcc_tensor *at = spy_tensor(KCC_SHAPE(LENGTH));
    int host[LENGTH] = {[301] = 777};
    assert_ok(kcc_tensor_write(at, host, sizeof host));
    return at;
}

Test(meaning, tiles_follow_a_mask_around_a_loop) {
    static const char source[] = "[kernel] void mask(int a[N], int edge) {\n"
                                 "    long i = globalIdx.x;\n"
                                 "    int sum = -1;\n"
                                 "    if (i % 100 < edge)\n"
                                 "        for (int k = 0; k < 300; k++) sum += i + k;\n"
                                 "    a[i] = sum;\n"
                                 "}\n";
    static const char *const plans[] = {"tile 4x1, block 128x1, unroll 8", "tile 2x1, block 128x1, unroll 32",
                                        "tile 1x1, block 128x1, unroll 64", "tile 4x1 spread", "specialized"};
    spy_open("auto");
    for (size_t p = 0; p < COUNT_OF(plans); p++) {
        kcc_kernel *mask = spy_planned(source, "grid 2 1 1 block 256 1 1 slots 3 *16,1 =51 =512", plans[p]);
        kcc_tensor *a = spy_tensor(KCC_SHAPE(LENGTH));
        int host[LENGTH];
        assert_ok(kcc_tensor_fill(a, 0));
        assert_ok(kcc_launch(mask, KCC_CONFIG(.grid = {2}, .block = {256}), a, 51));
        assert_ok(kcc_tensor_read(a, host, sizeof host));
        assert_variant(mask, plans[p]);
        for (int i = 0; i < LENGTH; i++)
            cr_assert_eq(host[i], i % 100 < 51 ? 300 * i + 44849 : -1, "at %d: %s", i, plans[p]);
    }
}

// The `else` is reached from the mask, which differs between rows, and from a test that differs by column.
Test(meaning, rows_of_a_tile_each_heed_a_mask_that_shares_its_way_out) {
    enum { ROWS = 16, COLUMNS = 32 };
    static const char source[] = "static int weight(const int *b, int x) {\n"
                                 "    int sum = x;\n"
                                 "    for (int k = 0; k < 300; k++) sum += b[k];\n"
                                 "    return sum;\n"
                                 "}\n"
                                 "[kernel] void pick(int a[H][W], const int *b) {\n"
                                 "    int x = globalIdx.x, y = globalIdx.y, value;\n"
                                 "    if (y % 3 && weight(b, x) % 2) value = b[x] + 10;\n"
                                 "    else value = b[2 * x] * 20;\n"
                                 "    a[y][x] = weight(b + 200, value) - 300;\n"
                                 "}\n";
    static const char *const plans[] = {"tile 2x2, block 16x8, unroll 8", "tile 4x1, block 32x4, unroll 8",
                                        "tile 1x1, block 16x8, unroll 16", "tile 1x4", "specialized"};
    spy_open("auto");
    kcc_tensor *a = spy_tensor(KCC_SHAPE(ROWS, COLUMNS)), *b = spy_tensor(KCC_SHAPE(LENGTH));
    assert_ok(kcc_tensor_fill(b, 1));
    for (size_t p = 0; p < COUNT_OF(plans); p++) {
        kcc_kernel *pick =
            spy_planned(source, "grid 1 2 1 block 32 8 1 slots 5 *16,1 *16,2 =16 =32 =32", plans[p]);
        int host[ROWS][COLUMNS];
        assert_ok(kcc_tensor_fill(a, 0));
        assert_ok(kcc_launch(pick, KCC_CONFIG(.grid = {1, 2}, .block = {32, 8}), a, b));
        assert_ok(kcc_tensor_read(a, host, sizeof host));
        assert_variant(pick, plans[p]);
        for (int y = 0; y < ROWS; y++)
            for (int x = 0; x < COLUMNS; x++)
                cr_assert_eq(host[y][x], y % 3 && x % 2 ? 11 : 20, "at %d, %d: %s", y, x, plans[p]);
    }
}

Test(meaning, every_variant_reports_the_same_fault) {
    spy_open("off");
    kcc_kernel *kernel = spy_kernel(gather);
    kcc_tensor *at = indices_with_one_wrong(), *a = spy_tensor(KCC_SHAPE(LENGTH));
    for (int candidate = KCC_UNPINNED; pin_next(kernel, &candidate);) {
        assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {LENGTH}), at, a));
        assert_fails(kcc_sync(spy.device),
                     "index 777 is out of bounds for 'at', whose extent is 512, in kernel "
                     "'gather', thread (45, 0, 0) of block (1, 0, 0)");
        assert_contains(kcc_last_error(), "source.kc:3:");
        assert_ok(kcc_sync(spy.device));
    }
}

Test(meaning, a_fault_outlives_the_variant_that_it_came_from) {
    spy_open("off");
    kcc_kernel *kernel = spy_kernel(gather);
    kcc_tensor *a = spy_tensor(KCC_SHAPE(LENGTH)), *right = spy_tensor(KCC_SHAPE(LENGTH));
    assert_ok(kcc_tuning_pin(kernel, 0));
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {LENGTH}), indices_with_one_wrong(), a));
    assert_ok(kcc_tuning_pin(kernel, 1));
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {LENGTH}), right, a));
    cr_assert_eq(spy.unloads, 1);
    assert_fails(kcc_sync(spy.device), "index 777 is out of bounds for 'at'");
}

Test(meaning, launches_that_fault_decide_nothing) {
    spy_open("now");
    spy.ratios[0] = 0.01;
    kcc_kernel *kernel = spy_kernel(gather);
    kcc_tensor *at = indices_with_one_wrong(), *a = spy_tensor(KCC_SHAPE(LENGTH));
    for (int i = 0; i < 20; i++) {
        assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {LENGTH}), at, a));
        assert_fails(kcc_sync(spy.device), "index 777");
    }
    cr_assert_gt(spy.variant_launches, 0);
    cr_assert_eq(tuning_of(kernel).finished, 0);
    cr_assert_eq(tuning_of(kernel).chosen, KCC_GENERAL);
    assert_contains(explanation_of(kernel), "\ncandidates:");
}

// The general variant's loop polls only because a check may fail. The variant has neither.
Test(meaning, a_variant_that_no_longer_polls_may_take_tiles) {
    kcc_kernel *count = test_kernel(test_module("[kernel] void count(const int *flags, int out[N]) {\n"
                                                "    int i = 0;\n"
                                                "    do {\n"
                                                "        if (flags[i] == 0) out[globalIdx.x]++;\n"
                                                "        sync_threads();\n"
                                                "    } while (++i < 3);\n"
                                                "}\n"),
                                    "count");
    enum { THREADS = 256 };
    kcc_tensor *flags, *out;
    assert_ok(kcc_tensor_create(test_device(), KCC_I32, KCC_SHAPE(3), &flags));
    assert_ok(kcc_tensor_create(test_device(), KCC_I32, KCC_SHAPE(THREADS), &out));
    assert_ok(kcc_tuning_pin(count, 0));
    assert_ok(kcc_launch(count, KCC_CONFIG(.threads = {THREADS}), flags, out));
    int counts[THREADS];
    assert_ok(kcc_tensor_read(out, counts, sizeof counts));
    for (int i = 0; i < THREADS; i++) cr_assert_eq(counts[i], 3);
    char *explanation;
    assert_ok(kcc_tuning_explain(count, &explanation));
    cr_assert_null(strstr(explanation, "no tile is legal"), "%s", explanation);
    free(explanation);
}
