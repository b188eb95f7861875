// The rules of a race, with no device.
#include "runtime/tuner/standings.h"
#include "tests/harness/harness.h"

Test(standings, a_race_ends_when_launches_grow_longer_and_need_fewer_duels) {
    Standings standings = {.count = 1, .leader = KCC_GENERAL, .is_hurried = true};
    standings.entrants[0].stage = STAGE_TRIED;
    Match match;
    for (int duel = 0; duel < 6; duel++) {
        cr_assert(standings_pick(&standings, &match));
        standings_score(&standings, match, 1e-5, 1e-5);
    }
    standings_score(&standings, (Match){.challenger = KCC_GENERAL, .rival = KCC_GENERAL}, 1e-2, 1e-2);
    cr_assert_eq(standings_finished(&standings), 0);
    cr_assert(standings_pick(&standings, &match));
    standings_score(&standings, match, 1e-2, 1e-2);
    cr_assert_eq(standings_finished(&standings), 1);
}
