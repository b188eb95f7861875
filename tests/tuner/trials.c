// Who wins, and what finding out may cost.
#include "tests/tuner/spy.h"

#include <unistd.h>

TestSuite(trials, .fini = spy_close, .timeout = 120);

Test(trials, the_fastest_wins_and_losers_are_dropped_early) {
    spy_open("auto");
    spy.ratios[0] = 0.9;
    spy.ratios[1] = 5;
    spy.ratios[2] = 0.6;
    Ramp ramp = ramp_create();
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.last, KCC_GENERAL);
    cr_assert_not(tuning_of(ramp.kernel).settled);
    ramp_settle(&ramp, 1);
    kcc_tuning tuning = tuning_of(ramp.kernel);
    cr_assert_eq(tuning.chosen, 2, "%s", explanation_of(ramp.kernel));
    cr_assert_eq(tuning.finished, tuning.candidates);
    cr_assert_eq(spy.launches[1], 1);
    cr_assert_eq(spy.loads - spy.unloads, 2, "only the general variant and the winner stay");

    int timings = spy.timings, wins = spy.launches[2];
    for (int i = 0; i < 300; i++) ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.launches[2], wins + 300);
    cr_assert_eq(spy.timings, timings);
    ramp_check(&ramp);

    const char *text = explanation_of(ramp.kernel);
    const char *parts[] = {"tuning: settled\n", "k = 1",   "N = 1000", "checks left: none",
                           "runs as: grid",     "general", "10.0000",  "6.0000   1.67x",
                           "50.0000   0.20x",   "chosen"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) assert_contains(text, parts[i]);
    if (kcc_device_describe(spy.device)->is_gpu) assert_contains(text, "occupancy: ");
}

Test(trials, a_narrow_lead_does_not_displace_the_general_variant) {
    spy_open("auto");
    for (int i = 0; i < MAX_CANDIDATES; i++) spy.ratios[i] = 0.98;
    Ramp ramp = ramp_create();
    ramp_settle(&ramp, 1);
    cr_assert_eq(tuning_of(ramp.kernel).chosen, KCC_GENERAL);
    spy.ratios[1] = 0.96;
    ramp_settle(&ramp, 2);
    cr_assert_eq(tuning_of(ramp.kernel).chosen, 1);
}

Test(trials, work_that_shrinks_does_not_favour_the_last_candidate) {
    spy_open("now");
    for (int i = 0; i < MAX_CANDIDATES; i++) spy.ratios[i] = i ? 1 : 0.8;
    Ramp ramp = ramp_create();
    spy.general_time = 1;
    do {
        ramp_launch(&ramp, 1, NULL);
        spy.general_time *= 0.97;
    } while (!tuning_of(ramp.kernel).settled);
    cr_assert_eq(tuning_of(ramp.kernel).chosen, 0, "%s", explanation_of(ramp.kernel));
}

Test(trials, short_programs_compile_nothing) {
    spy_open("auto");
    spy.general_time = 9e-6;
    Ramp ramp = ramp_create();
    for (int i = 0; i < 7; i++) ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(spy.timings, 0);
    for (int i = 0; i < 10000; i++) ramp_launch(&ramp, 1, NULL);
    ramp_check(&ramp);
    cr_assert_leq(spy.timings, 4 * 6);
    assert_contains(explanation_of(ramp.kernel), "tuning: not begun");
}

Test(trials, tuning_begins_unasked_and_stays_within_its_budget) {
    spy_open("auto");
    spy.general_time = 1;
    for (int i = 0; i < MAX_CANDIDATES; i++) spy.ratios[i] = 1.9;
    Ramp ramp = ramp_create();
    int launches = 0;
    do {
        ramp_launch(&ramp, 1, NULL);
        assert_ok(kcc_sync(spy.device));
        cr_assert_leq(spy.clock, 1.05 * spy.general_time * ++launches);
        usleep(1000);
    } while (!tuning_of(ramp.kernel).settled);
    for (int i = 0; i < tuning_of(ramp.kernel).candidates; i++) cr_assert_gt(spy.launches[i], 0);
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
    cr_assert_eq(tuning_of(ramp.kernel).chosen, 1);
    assert_contains(explanation_of(ramp.kernel), "dropped");
    spy.refused = 1 << 1;
    ramp_launch(&ramp, 1, NULL);
    cr_assert_eq(tuning_of(ramp.kernel).chosen, KCC_GENERAL);
    ramp_check(&ramp);
}
