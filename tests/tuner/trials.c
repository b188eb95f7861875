// Who wins, what finding out may cost, and that only checked code reaches the program.
#include "tests/tuner/spy.h"

#include <unistd.h>

TestSuite(trials, .fini = spy_close, .timeout = 120);

Test(trials, the_fastest_wins_and_losers_are_dropped_early) {
    spy_open("auto");
    spy.ratios[0] = 0.9;
    spy.ratios[1] = 5;
    spy.ratios[2] = 0.6;
    spy.exact_ratio = 0.5;
    Ramp ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, KCC_GENERAL);
    cr_assert_not(tuning_of(ramp.kernel).settled);
    ramp_settle(&ramp, 1);
    kcc_tuning tuning = tuning_of(ramp.kernel);
    cr_assert_eq(tuning.chosen, (int)candidate_number(2, false), "%s", explanation_of(ramp.kernel));
    cr_assert_eq(tuning.finished, tuning.candidates);
    cr_assert_eq(spy.launches[1], 2, "once for each of its candidates");
    cr_assert_eq(spy.variants, 1, "only the winner stays");

    const char *text = explanation_of(ramp.kernel);
    const char *parts[] = {"tuning: settled\n", "k = 1",   "N = 1000", "checks left: none",
                           "runs as: grid",     "general", "10.0000",  "3.0000   3.33x",
                           "50.0000   0.20x",   "chosen"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) assert_contains(text, parts[i]);
    if (kcc_device_describe(spy.device)->is_gpu) assert_contains(text, "occupancy: ");

    Spy before = spy;
    for (int i = 0; i < 50; i++) ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.launches[2], before.launches[2] + 50);
    cr_assert_eq(spy.timings, before.timings);
    ramp_check(&ramp);
}

Test(trials, a_narrow_lead_does_not_displace_the_general_variant) {
    spy_open("auto");
    for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = 0.98;
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);
    cr_assert_eq(tuning_of(ramp.kernel).chosen, KCC_GENERAL);
    spy.ratios[1] = 0.96;
    ramp_settle(&ramp, 2);
    cr_assert_eq(rank_of(tuning_of(ramp.kernel).chosen), 1);
}

Test(trials, work_that_shrinks_does_not_favour_the_last_candidate) {
    spy_open("auto");
    spy.ratios[0] = 0.8;
    Ramp ramp = ramp_create();
    spy.general_time = 1;
    settle(ramp.kernel, KCC_CONFIG(.threads = {RAMP_LENGTH}), ramp.a, (spy.general_time *= 0.97, 1));
    cr_assert_eq(rank_of(tuning_of(ramp.kernel).chosen), 0, "%s", explanation_of(ramp.kernel));
}

Test(trials, short_programs_compile_nothing) {
    spy_open("auto");
    spy.general_time = 5e-6;
    Ramp ramp = ramp_create();
    for (int i = 0; i < 3000; i++) ramp_launch(&ramp, 1, NULL);
    ramp_check(&ramp);
    cr_assert_leq(spy.timings, 2 * 7);
    assert_contains(explanation_of(ramp.kernel), "tuning: not begun");
}

Test(trials, tuning_begins_unasked_and_stays_within_its_budget) {
    spy_open("auto");
    spy.general_time = 1;
    for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = 1.9;
    Ramp ramp = ramp_create();
    int launches = 0;
    do {
        ramp_launch(&ramp, 1, NULL);
        assert_ok(kcc_sync(spy.device));
        cr_assert_leq(spy.clock, 1.05 * spy.general_time * ++launches);
        usleep(500);
    } while (!tuning_of(ramp.kernel).settled);
    cr_assert_gt(spy.variant_launches, 2);
    cr_assert_eq(tuning_of(ramp.kernel).chosen, KCC_GENERAL);
    cr_assert_eq(spy.stray_loads, 0);
    ramp_check(&ramp);
}

Test(trials, a_program_that_never_waits_is_tuned_too) {
    spy_open("auto");
    spy.ratios[1] = 0.5;
    Ramp ramp = ramp_create();
    while (spy.launches[1] < 100) {
        ramp_launch(&ramp, 1, NULL);
        usleep(100);
    }
    ramp_check(&ramp);
}

Test(trials, a_candidate_that_cannot_be_launched_is_dropped_without_harm) {
    spy_open("auto");
    spy.ratios[0] = 0.1;
    spy.ratios[1] = 0.5;
    spy.refused = 1 << 0;
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);
    cr_assert_eq(rank_of(tuning_of(ramp.kernel).chosen), 1);
    assert_contains(explanation_of(ramp.kernel), "dropped");
    spy.refused = 3;
    for (int i = 0; i < 2; i++) ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(tuning_of(ramp.kernel).chosen, KCC_GENERAL);
    ramp_check(&ramp);
}

// Whichever is tried first, one of the two meets a leader that is right, and the other the general variant.
Test(trials, a_wrong_candidate_never_reaches_the_program_and_stays_dropped) {
    for (int wrong = 0; wrong < 2; wrong++) {
        spy_open("auto");
        assert_ok(kcc_cache_clear());
        for (int i = 0; i < MOST_RANKS; i++) spy.ratios[i] = i == wrong ? 0.1 : 0.5;
        spy.wrong = 1U << wrong;
        Ramp ramp = ramp_create();
        ramp_settle(&ramp, 1);
        ramp_check(&ramp);
        int chosen = rank_of(tuning_of(ramp.kernel).chosen);
        cr_assert(chosen != wrong && chosen != KCC_GENERAL, "%s", explanation_of(ramp.kernel));
        assert_contains(explanation_of(ramp.kernel), "dropped: it differs from the general variant: its 'a'");

        spy_open("now");
        ramp = ramp_create();
        ramp_launch(&ramp, 1, NULL);
        cr_assert_eq(spy.launches[wrong], 0);
        assert_contains(explanation_of(ramp.kernel), "dropped: it differs");
    }
}

Test(trials, a_leader_is_checked_again_at_growing_intervals) {
    spy_open("auto");
    spy.ratios[0] = 0.2;
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);
    int before = spy.comparisons;
    for (int i = 0; i < 4000; i++) {
        ramp_launch(&ramp, 1, NULL);
        if (i % 16 == 0) assert_ok(kcc_sync(spy.device));
    }
    cr_assert(spy.comparisons - before >= 2 && spy.comparisons - before <= 4, "%d", spy.comparisons - before);
    ramp_check(&ramp);

    spy.wrong = 1 << 0;
    ramp_run_until(&ramp, KCC_GENERAL);
    assert_contains(explanation_of(ramp.kernel), "dropped: it differs");
}

Test(trials, a_kernel_that_cannot_be_checked_keeps_the_general_variant) {
    spy_open("now");
    spy.ratios[0] = 0.1;
    kcc_kernel *mark = spy_kernel("[kernel] void mark(volatile int *a) { *a = 1; }");
    assert_ok(kcc_launch(mark, KCC_CONFIG(.grid = {1}, .block = {1}), spy_tensor(KCC_SHAPE(1))));
    cr_assert(tuning_awaited(mark).settled);
    cr_assert_eq(spy.variant_launches, 0);
    assert_contains(explanation_of(mark), "tuning: none, since ");
    assert_contains(explanation_of(mark), "volatile");
}

Test(trials, a_kernel_that_writes_part_of_its_output_is_checked_by_rehearsal) {
    spy_open("auto");
    spy.ratios[0] = 0.2;
    spy.ratios[1] = 0.1;
    spy.wrong = 1 << 1;
    kcc_kernel *inner = spy_kernel("[kernel] void inner(int a[N], float x) {\n"
                                   "    long i = globalIdx.x;\n"
                                   "    if (i > 0 && i < N - 1) a[i] = x;\n"
                                   "}\n");
    kcc_tensor *a = spy_tensor(KCC_SHAPE(RAMP_LENGTH));
    int host[RAMP_LENGTH], round = 0;
    do {
        round++;
        assert_ok(kcc_launch(inner, KCC_CONFIG(.threads = {RAMP_LENGTH}), a, (double)round));
        assert_ok(kcc_tensor_read(a, host, sizeof host));
        cr_assert(host[0] == 0 && host[1] == round);
    } while (!tuning_awaited(inner).settled);
    cr_assert_eq(rank_of(tuning_of(inner).chosen), 0, "%s", explanation_of(inner));
}
