// KCC_TUNE, and what is kept for later runs.
#include "tests/tuner/spy.h"

#include "preset.h"

#include <stdio.h>
#include <stdlib.h>

TestSuite(settings, .fini = spy_close, .timeout = 120);

Test(settings, off_never_times_or_compiles) {
    spy_open("off");
    Ramp ramp = ramp_create();
    assert_fails(kcc_tuning_wait(ramp.kernel, NULL), "'ramp' has not been launched");
    for (int i = 0; i < 100; i++) ramp_launch(&ramp, 1, NULL);
    cr_assert(tuning_awaited(ramp.kernel).settled);
    cr_assert(spy.loads == 1 && spy.timings == 0);
    assert_contains(explanation_of(ramp.kernel), "KCC_TUNE is off\nvariant: general\nchecks left: none");

    kcc_device *device;
    setenv("KCC_TUNE", "never", true);
    assert_fails(kcc_device_open(NULL, &device), "KCC_TUNE is 'never', but must be auto, now or off");
}

Test(settings, an_empty_launch_has_nothing_to_tune) {
    spy_open("auto");
    Ramp ramp = ramp_create();
    cr_assert_not(tuning_of(ramp.kernel).settled);
    assert_ok(kcc_launch(ramp.kernel, KCC_CONFIG(.threads = {0}), ramp.a, 1));
    cr_assert(tuning_awaited(ramp.kernel).settled);
}

Test(settings, now_compiles_at_the_first_launch_and_settles_with_no_other_call) {
    spy_open("now");
    spy.general_time = 5e-6;
    spy.ratios[2] = 0.8;
    Ramp ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    int candidates = spy.loads - 1;
    cr_assert_gt(candidates, 2);
    for (int i = 0; i < 2 * 15 * candidates; i++) ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, 2);
    cr_assert(tuning_of(ramp.kernel).settled);
    ramp_check(&ramp);
}

Test(settings, a_second_run_starts_on_the_winner) {
    spy_open("auto");
    spy.ratios[1] = 0.5;
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);
    spy.ratios[1] = 1;
    ramp_settle(&ramp, 2);

    setenv("KCC_TUNE_RECORD", test_scratch("record"), true);
    spy_open("auto");
    ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, 1);
    assert_contains(explanation_of(ramp.kernel), "settled, in an earlier run");
    assert_contains(explanation_of(ramp.kernel), "5.0000   2.00x");
    char plan[64];
    const char *record = test_read(test_scratch("record"), NULL);
    assert_contains(record, "slots 3 *16,1 =1 =1000 plan ");
    cr_assert_eq(sscanf(strstr(record, "plan "), "plan \"%63[^\"]", plan), 1);
    assert_variant(ramp.kernel, plan);
    ramp_launch(&ramp, 2, NULL);
    cr_assert(spy.last == KCC_GENERAL && tuning_of(ramp.kernel).settled);
    ramp_launch(&ramp, 3, NULL);
    cr_assert_not(tuning_of(ramp.kernel).settled);
    cr_assert(spy.loads == 2 && spy.timings == 0);
    ramp_check(&ramp);

    spy_open("off");
    ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, KCC_GENERAL);
}

static Ramp embedded_ramp_open(void) {
    spy_open("auto");
    const kcc_device_info *info = kcc_device_describe(spy.device);
    if (info->is_gpu && info->arch != 90) cr_skip_test("the embedded choices are for sm_90 and the cpu");
    Ramp ramp = {.a = spy_tensor(KCC_SHAPE(RAMP_LENGTH))};
    assert_ok(kcc_bundle_kernel(&kcc_kernels_preset, spy.device, "ramp", &ramp.kernel));
    return ramp;
}

Test(settings, an_embedded_winner_runs_from_the_first_launch) {
    Ramp ramp = embedded_ramp_open();
    for (int k = 0; k < 10; k++) {
        ramp_launch(&ramp, k, NULL);
        cr_assert_eq(spy.variant_launches, k + 1);
    }
    assert_variant(ramp.kernel, "tile 4x1, block 64x1");
    cr_assert(tuning_of(ramp.kernel).settled);
    assert_ok(kcc_launch(ramp.kernel, KCC_CONFIG(.threads = {256}), ramp.a, 0));
    cr_assert_eq(spy.last, KCC_GENERAL);
    ramp_check(&ramp);
}

Test(settings, the_cache_serves_only_where_an_embedded_winner_will_not_load) {
    Ramp ramp = embedded_ramp_open();
    spy.refused_loads = 1;
    spy.ratios[1] = 0.5;
    ramp_settle(&ramp, 1);
    cr_assert_eq(tuning_of(ramp.kernel).chosen, 1);

    ramp = embedded_ramp_open();
    ramp_launch(&ramp, 1, NULL);
    assert_variant(ramp.kernel, "tile 4x1, block 64x1");
    cr_assert_neq(spy.last, 1);

    ramp = embedded_ramp_open();
    spy.refused_loads = 1;
    for (int k = 0; k < 3; k++) ramp_launch(&ramp, k, NULL);
    cr_assert(spy.last == 1 && spy.timings == 0);
    ramp_check(&ramp);
}

static kcc_kernel *filler(const char *value, bool no_cache) {
    kcc_header headers[] = {{"value.h", test_format("enum { VALUE = %s };", value)}, {0}};
    kcc_module *module;
    assert_ok(kcc_module_compile(spy.device,
                                 "#include \"value.h\"\n[kernel] void fill(volatile int *a) { *a = VALUE; }",
                                 &(kcc_options){.headers = headers, .no_cache = no_cache}, &module));
    return test_kernel(module, "fill");
}

Test(settings, a_winner_serves_only_its_own_code_and_only_through_the_cache) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    kcc_config config = {.grid = {1}, .block = {1}};
    kcc_tensor *a = spy_tensor(KCC_SHAPE(1));
    kcc_kernel *uncached = filler("1", true);
    settle(uncached, config, a);
    kcc_cache_info cache;
    assert_ok(kcc_cache_describe(&cache));
    cr_assert_eq(cache.entries, 0);

    kcc_kernel *cached = filler("1", false);
    settle(cached, config, a);
    assert_ok(kcc_launch(filler("1", false), config, a));
    cr_assert_eq(spy.last, 0);
    assert_ok(kcc_launch(filler("2", false), config, a));
    cr_assert_eq(spy.last, KCC_GENERAL);
    assert_ok(kcc_launch(filler("1", true), config, a));
    cr_assert_eq(spy.last, KCC_GENERAL);
}

Test(settings, kcc_run_tunes_and_the_next_process_remembers) {
    setenv("KCC_CACHE_DIR", test_scratch("cache"), true);
    setenv("KCC_TUNE", "auto", true);
    const char *source = test_write("k.kc", "[kernel] void k(int a[N]) { a[globalIdx.x] += 1; }");
    TestRun first = test_kcc("run", source, "N=512", "--threads=512", "--explain", "--time");
    assert_contains(first.output, "tuning: settled\n");
    assert_contains(first.output, "chosen");
    assert_contains(first.output, "the median of");
    assert_contains(test_kcc("run", source, "N=512", "--threads=512", "--explain").output,
                    "settled, in an earlier run");
}
