// The rules of a search, on made-up times.
#include "tests/harness/harness.h"
#include "tests/tuner/simulation.h"

#include <limits.h>
#include <math.h>

static const double start_up = 0.25; // of a process that opens a GPU

Test(policy, a_good_embedded_candidate_leads_from_the_third_launch) {
    Simulation simulation = {
        1e-3, 0.3e-3, start_up, 3,
        .candidates = {{0.3, .predicted = 0.4}, {0.35, .predicted = 0.45}, {0.5, .predicted = 0.5}}};
    simulation_run(&simulation, 100, INFINITY);
    cr_assert(simulation.first_trial == 2 && simulation.first_lead == 3 && simulation.leader == 0);
    cr_assert_eq(simulation.trials[0], 1);
    cr_assert_lt(simulation.clock, 1.15 * 100 * 0.3e-3);
}

Test(policy, a_close_call_takes_two_trials_and_a_hopeless_candidate_none) {
    Simulation simulation = {
        1e-3, 0.3e-3, start_up, 3,
        .candidates = {{0.965, .predicted = 0.8}, {3, .predicted = 0.9}, {2, .predicted = 2}}};
    simulation_run(&simulation, 100000, INFINITY);
    cr_assert_eq(simulation.leader, 0);
    cr_assert(simulation.trials[0] == 2 && simulation.trials[1] == 1 && simulation.trials[2] == 0);
}

static int trials_of_near_equals(double scatter) {
    Simulation simulation = {1e-3, 1e-3, 10, .count = MOST_SIMULATED};
    for (int i = 0; i < MOST_SIMULATED; i++)
        simulation.candidates[i] = (SimulatedCandidate){1.05 + scatter * (i % 2), .predicted = 0.8};
    simulation_run(&simulation, 150, INFINITY);
    int tried = 0;
    for (int i = 0; i < MOST_SIMULATED; i++) tried += simulation.trials[i] > 0;
    return tried;
}

Test(policy, a_search_slows_once_trials_agree_that_the_model_was_wrong) {
    cr_assert_leq(trials_of_near_equals(0), MOST_SIMULATED / 2);
    cr_assert_eq(trials_of_near_equals(1), MOST_SIMULATED);
}

Test(policy, a_challenger_leads_only_after_it_has_met_the_general_variant) {
    Simulation simulation = {1e-3, 0.3e-3, start_up, 2,
                             .candidates = {{0.5, .predicted = 0.3}, {0.2, .predicted = 0.6}}};
    simulation_run(&simulation, 100000, INFINITY);
    cr_assert(simulation.leader == 1 && simulation.trials[1] == 2);
}

Test(policy, a_first_leader_is_checked_before_others_are_tried) {
    Statistics statistics = {.general_time = 20e-3, .candidates = {{.predicted = 0.2f}, {.predicted = 0.2f}}};
    Field field = {.admitting = 3, .check_overhead = 20e-3};
    Pairing pairing;
    cr_assert(statistics_propose(&statistics, &field, &pairing) && pairing.challenger == 0);
    statistics_score(&statistics, &pairing, 2e-3, 20e-3);
    cr_assert(statistics_propose(&statistics, &field, &pairing));
    cr_assert(pairing.is_check && pairing.challenger == 0);
}

Test(policy, the_orders_of_trials_alternate) {
    Statistics statistics = {.general_time = 1e-3};
    Field field = {.admitting = 1};
    Pairing first, second;
    cr_assert(statistics_propose(&statistics, &field, &first));
    statistics_score(&statistics, &first, 1.02e-3, 1e-3);
    cr_assert(statistics_propose(&statistics, &field, &second));
    cr_assert_neq(first.challenger_starts, second.challenger_starts);
    statistics_score(&statistics, &second, 1e-3, 1.02e-3);
    cr_assert_float_eq(statistics_ratio(&statistics, 0), 1, 1e-6);
}

Test(policy, a_search_ends_when_launches_grow_longer_and_need_fewer_trials) {
    Statistics statistics = {.is_hurried = true};
    Field field = {.admitting = 1};
    Pairing pairing;
    for (int trial = 0; trial < 3; trial++) {
        cr_assert(statistics_propose(&statistics, &field, &pairing));
        statistics_score(&statistics, &pairing, 1e-5, 1e-5);
    }
    statistics_measure(&statistics, KCC_GENERAL, 1e-2);
    cr_assert(statistics_propose(&statistics, &field, &pairing));
    statistics_score(&statistics, &pairing, 1e-2, 1e-2);
    cr_assert_not(statistics_propose(&statistics, &field, &pairing));
}

Test(policy, a_leader_that_falls_behind_is_timed_again) {
    Statistics statistics = {0};
    Field field = {.admitting = 1, .checked = 1};
    Pairing pairing = {0, .incumbent = KCC_GENERAL};
    statistics_score(&statistics, &pairing, 1e-3, 2e-3);
    cr_assert_eq(statistics_leader(&statistics, &field), 0);
    statistics_score(&statistics, &pairing, 3e-3, 2e-3);
    cr_assert_eq(statistics_leader(&statistics, &field), KCC_GENERAL);
    cr_assert(statistics_propose(&statistics, &field, &pairing));
}

Test(policy, a_check_corrects_the_errors_of_a_chain_of_leaders) {
    Statistics statistics = {0};
    for (int i = 0; i < 3; i++) statistics_score(&statistics, &(Pairing){i, .incumbent = i - 1}, 1e-3, 4e-3);
    cr_assert_float_eq(statistics_ratio(&statistics, 2), 1.0 / 64, 1e-6);
    statistics_score(&statistics, &(Pairing){2, KCC_GENERAL, .is_check = true}, 1e-3, 2e-3);
    cr_assert_float_eq(statistics_ratio(&statistics, 2), 0.5, 1e-6);
    cr_assert_eq(statistics_leader(&statistics, &(Field){.admitting = 7, .checked = 7}), 2);
}

// The model promises much, and no candidate gains anything.
Test(policy, a_process_takes_at_most_a_twentieth_longer) {
    for (int scale = 0; scale < 12; scale++)
        for (int launches = 1; launches < 100000; launches = launches * 3 / 2 + 1) {
            double time = 5e-6 * pow(3, scale);
            Simulation simulation = {time, time / 2 + 20e-6, start_up, .count = MOST_SIMULATED};
            for (int i = 0; i < MOST_SIMULATED; i++)
                simulation.candidates[i] = (SimulatedCandidate){1 + 0.05 * i, .predicted = 0.5 + 0.05 * i};
            simulation_run(&simulation, launches, INFINITY);
            cr_assert_leq(start_up + simulation.clock, 1.05 * (start_up + launches * time), "%d of %g s",
                          launches, time);
        }
}

Test(policy, two_seconds_from_source_get_most_of_the_gain) {
    for (int scale = 0; scale < 5; scale++) {
        double time = 1e-4 * pow(4, scale);
        Simulation simulation = {time, fmin(time, 0.4e-3), start_up, .count = MOST_SIMULATED};
        for (int i = 0; i < MOST_SIMULATED; i++)
            simulation.candidates[i] =
                (SimulatedCandidate){i == 2 ? 0.25 : 0.3 + 0.1 * i, 0.3 + 0.03 * i, i < 4 ? 0.15 : 0.3};
        int launches = simulation_run(&simulation, INT_MAX, 2);
        cr_assert_gt(launches * time / simulation.clock, 0.7 / 0.25, "%g s", time);
    }
}
