// The rules of a search, with no device.
#include "runtime/tuner/statistics.h"
#include "tests/harness/harness.h"

Test(statistics, a_search_ends_when_launches_grow_longer_and_need_fewer_trials) {
    Statistics statistics = {.count = 1, .leader = KCC_GENERAL, .is_hurried = true};
    statistics.candidates[0].stage = STAGE_ON_TRIAL;
    Pairing pairing;
    for (int trial = 0; trial < 6; trial++) {
        cr_assert(statistics_pick(&statistics, &pairing));
        statistics_score(&statistics, pairing, 1e-5, 1e-5);
    }
    statistics_score(&statistics, (Pairing){.challenger = KCC_GENERAL, .incumbent = KCC_GENERAL}, 1e-2, 1e-2);
    cr_assert_eq(statistics_finished(&statistics), 0);
    cr_assert(statistics_pick(&statistics, &pairing));
    statistics_score(&statistics, pairing, 1e-2, 1e-2);
    cr_assert_eq(statistics_finished(&statistics), 1);
}
