// KCC_TUNE, and what is kept for later runs.
#include "tests/tuner/spy.h"

#include "preset.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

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

Test(settings, now_settles_before_a_single_launch) {
    spy_open("now");
    spy.general_time = 5e-6;
    spy.ratios[2] = 0.8;
    Ramp ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(rank_of(spy.last), 2);
    cr_assert(tuning_of(ramp.kernel).settled);
    ramp_check(&ramp);
}

Test(settings, a_call_sets_the_mode_of_a_device) {
    spy_open("off");
    spy.ratios[1] = 0.5;
    Ramp ramp = ramp_create();
    const kcc_tune_mode modes[] = {KCC_TUNE_OFF, KCC_TUNE_NOW, KCC_TUNE_OFF, KCC_TUNE_AUTO};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        assert_ok(kcc_device_tune(spy.device, modes[i]));
        ramp_launch(&ramp, 1, NULL);
        cr_assert_eq(rank_of(spy.last), modes[i] == KCC_TUNE_OFF ? KCC_GENERAL : 1);
    }
    assert_fails(kcc_device_tune(spy.device, (kcc_tune_mode)7), "there is no tuning mode 7");
    ramp_check(&ramp);
}

static const char *code_of(kcc_kernel *kernel, kcc_code code) {
    char *text;
    assert_ok(kcc_tuning_code(kernel, code, &text));
    const char *kept = test_format("%s", text);
    free(text);
    return kept;
}

Test(settings, the_code_of_the_leader_can_be_seen) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    spy.exact_ratio = 0.4;
    Ramp ramp = ramp_create();
    ramp_launch(&ramp, 77777, NULL);
    assert_contains(code_of(ramp.kernel, KCC_CODE_IR), "ramp");
    cr_assert_null(strstr(code_of(ramp.kernel, KCC_CODE_IR), "77777"));
    settle(ramp.kernel, KCC_CONFIG(.threads = {RAMP_LENGTH}), ramp.a, 77777);
    assert_contains(code_of(ramp.kernel, KCC_CODE_IR), "77777");
    char *text;
    if (kcc_device_describe(spy.device)->is_gpu)
        assert_contains(code_of(ramp.kernel, KCC_CODE_PTX), "77777");
    else
        assert_fails(kcc_tuning_code(ramp.kernel, KCC_CODE_PTX, &text), "only a GPU's kernels have PTX");
}

Test(settings, a_second_run_starts_on_the_winner) {
    spy_open("auto");
    spy.ratios[1] = 0.5;
    spy.exact_ratio = 0.4;
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);

    setenv("KCC_TUNE_RECORD", test_scratch("record"), true);
    spy_open("auto");
    ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, (int)candidate_number(1, false));
    assert_contains(explanation_of(ramp.kernel), "settled, in an earlier run");
    assert_contains(explanation_of(ramp.kernel), "2.0000   5.00x");
    char plan[64];
    const char *record = test_read(test_scratch("record"), NULL);
    assert_contains(record, "slots 3 *16,1 =1 =1000 plan ");
    assert_contains(record, "\" # 2000.0 us, general 10000.0 us\n");
    cr_assert_eq(sscanf(strstr(record, "plan "), "plan \"%63[^\"]", plan), 1);
    assert_variant(ramp.kernel, plan);
    cr_assert(spy.loads == 2 && spy.all_launches == 1);
    for (int k = 2; k < 4; k++) {
        ramp_launch(&ramp, k, NULL); // the first checks the next best, if that has never led
        assert_ok(kcc_sync(spy.device));
    }
    cr_assert_eq(spy.last, (int)candidate_number(1, true));
    ramp_check(&ramp);

    spy_open("off");
    ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, KCC_GENERAL);
}

// No run is long enough by itself, and none closes its device.
Test(settings, short_runs_add_up) {
    test_scratch("cache"); // made here, so that this process removes it
    cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    for (int run = 0, status = 1; status; run++) {
        cr_assert_lt(run, 2000);
        pid_t program = fork();
        if (program == 0) {
            spy_open("auto");
            spy.general_time = 10;
            for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = 0.2;
            Ramp ramp = ramp_create();
            ramp_launch(&ramp, 1, NULL);
            bool is_tuned = spy.last != KCC_GENERAL && spy.comparisons == 0;
            for (int i = 0; i < 9; i++) ramp_launch(&ramp, 1, NULL);
            ramp_check(&ramp);
            usleep(10000); // for a helper to be spawned, but not to compile
            _exit(!is_tuned);
        }
        cr_assert_eq(waitpid(program, &status, 0), program);
        cr_assert(WIFEXITED(status));
    }
    while (wait(NULL) > 0) continue; // for the helpers that were left to finish
}

// The program never waits through kcc, and what is left of its launches takes hardly any time.
Test(settings, a_vast_gain_is_kept_at_once) {
    spy_open("auto");
    for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = 1e-4;
    Ramp first = ramp_create(), second = ramp_create();
    while (spy.variant_launches - spy.comparisons < 3) {
        ramp_launch(&first, 1, NULL);
        usleep(100);
    }
    ramp_launch(&second, 1, NULL);
    cr_assert_neq(spy.last, KCC_GENERAL);
}

Test(settings, two_runs_at_once_keep_what_each_has_learned) {
    spy_open("now");
    spy.ratios[0] = 0.5;
    Ramp ramps[] = {ramp_create(), ramp_create()};
    kcc_config configs[] = {{.threads = {RAMP_LENGTH}}, {.threads = {RAMP_LENGTH}, .block = {64}}};
    assert_ok(kcc_device_tune(spy.device, KCC_TUNE_AUTO));
    for (int i = 0; i < 2; i++) assert_ok(kcc_launch(ramps[i].kernel, configs[i], ramps[i].a, 1));
    for (int i = 0; i < 2; i++) settle(ramps[i].kernel, configs[i], ramps[i].a, 1);

    spy_open("auto");
    Ramp ramp = ramp_create();
    for (int i = 0; i < 2; i++) {
        assert_ok(kcc_launch(ramp.kernel, configs[i], ramp.a, 1));
        cr_assert_eq(rank_of(tuning_of(ramp.kernel).chosen), 0, "no candidate would win now");
    }
}

static Ramp embedded_ramp_open(void) {
    spy_open("auto");
    const kcc_device_info *info = kcc_device_describe(spy.device);
    if (info->is_gpu && info->arch != 90) cr_skip_test("the embedded choices are for sm_90 and the cpu");
    Ramp ramp = {.a = spy_tensor(KCC_SHAPE(RAMP_LENGTH))};
    assert_ok(kcc_bundle_kernel(&kcc_kernels_preset, spy.device, "ramp", &ramp.kernel));
    return ramp;
}

Test(settings, an_embedded_winner_is_checked_once_and_then_leads_with_no_contest) {
    Ramp ramp = embedded_ramp_open();
    for (int k = 0; k < 10; k++) {
        ramp_launch(&ramp, k, NULL);
        assert_ok(kcc_sync(spy.device));
        cr_assert(spy.variant_launches == k + 1 && spy.all_launches == k + 2);
    }
    assert_variant(ramp.kernel, "tile 4x1, block 64x1");
    cr_assert(tuning_of(ramp.kernel).settled);
    assert_ok(kcc_launch(ramp.kernel, KCC_CONFIG(.threads = {256}), ramp.a, 0));
    cr_assert_eq(spy.last, KCC_GENERAL);
    ramp_check(&ramp);

    ramp = embedded_ramp_open();
    ramp_launch(&ramp, 1, NULL);
    cr_assert(spy.variant_launches == 1 && spy.all_launches == 1);
}

Test(settings, an_embedded_winner_that_is_wrong_is_dropped) {
    Ramp ramp = embedded_ramp_open();
    spy.wrong = ~0U;
    for (int k = 1; k < 10; k++) ramp_launch(&ramp, k, NULL);
    ramp_check(&ramp);
    assert_contains(explanation_of(ramp.kernel),
                    "the record's choice: tile 4x1, block 64x1, dropped: it differs");
}

Test(settings, the_cache_serves_only_where_an_embedded_winner_will_not_load) {
    Ramp ramp = embedded_ramp_open();
    spy.refused_loads = 1;
    spy.ratios[1] = 0.5;
    ramp_settle(&ramp, 1);
    cr_assert_eq(rank_of(tuning_of(ramp.kernel).chosen), 1);

    ramp = embedded_ramp_open();
    ramp_launch(&ramp, 1, NULL);
    assert_variant(ramp.kernel, "tile 4x1, block 64x1");

    ramp = embedded_ramp_open();
    spy.refused_loads = 1;
    for (int k = 0; k < 3; k++) ramp_launch(&ramp, 1, NULL);
    cr_assert(rank_of(spy.last) == 1 && spy.all_launches == 3);
    ramp_check(&ramp);
}

static kcc_kernel *filler(const char *value, bool no_cache) {
    kcc_header headers[] = {{"value.h", test_format("enum { VALUE = %s };", value)}, {0}};
    kcc_module *module;
    assert_ok(kcc_module_compile(spy.device,
                                 "#include \"value.h\"\n[kernel] void fill(int *a) { *a = VALUE; }",
                                 &(kcc_options){.headers = headers, .no_cache = no_cache}, &module));
    return test_kernel(module, "fill");
}

Test(settings, a_winner_serves_only_its_own_code_and_only_through_the_cache) {
    spy_open("auto");
    spy.ratios[0] = 0.5;
    kcc_config config = {.grid = {1}, .block = {1}};
    kcc_tensor *a = spy_tensor(KCC_SHAPE(1));
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1); // on the cpu, the first trial compiles the kernel that compares
    assert_ok(kcc_cache_clear());
    kcc_kernel *uncached = filler("1", true);
    settle(uncached, config, a);
    kcc_cache_info cache;
    assert_ok(kcc_cache_describe(&cache));
    cr_assert_eq(cache.entries, 0);

    kcc_kernel *cached = filler("1", false);
    settle(cached, config, a);
    assert_ok(kcc_launch(filler("1", false), config, a));
    cr_assert_eq(rank_of(spy.last), 0);
    assert_ok(kcc_launch(filler("2", false), config, a));
    cr_assert_eq(rank_of(spy.last), KCC_GENERAL);
    assert_ok(kcc_launch(filler("1", true), config, a));
    cr_assert_eq(rank_of(spy.last), KCC_GENERAL);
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
