// The budget keeps a program close behind one that never tuned: each launch earns a share of the general
// variant's time, and all that the leader saves.
#include "runtime/tuner/standings.h"

#include "support/arena.h"

#include <math.h>

static const double share = 0.025;
static const double jitter = 2.5e-6;      // of a few times that events took, on an idle device
static const double empty_launch = 8e-6;  // as events time it
static const double timing_price = 20e-6; // of a duel's four events
static const double cold_start = 40e-6;   // what a first launch may take longer, its code not yet in a cache

// A variant must clearly beat the general one, which is the safer choice when the data changes.
static const double general_margin = 0.97, leader_margin = 0.99, least_gain = 0.3e-6;
static const double landslide = 0.75;

// What is set aside for a first trial, in launches of the general variant.
static const double feared_ratio = 2, suspect_ratio = 12;

double standings_ratio(const Standings *standings, int candidate) {
    if (candidate == KCC_GENERAL || !standings->entrants[candidate].duels) return 1;
    return standings->entrants[candidate].time / standings->entrants[candidate].baseline;
}

// Much of a very short time is the events' own, and the rest is mostly the launch's, which no variant
// shortens.
void standings_earn(Standings *standings, uint64_t launches) {
    double saved = 1 - standings_ratio(standings, standings->leader);
    double time = fmax(standings->general_time - empty_launch, standings->general_time / 10);
    standings->credit += (double)launches * time * (share + saved);
}

bool standings_spend(Standings *standings, double price, double reserve) {
    if (!standings->is_hurried && standings->credit < price + reserve) return false;
    standings->credit -= price;
    return true;
}

// Noise is a larger part of a short launch.
static int duels_needed(const Standings *standings) {
    return standings->general_time > 2e-3     ? 3
           : standings->general_time > 100e-6 ? 5
           : standings->general_time > 20e-6  ? 9
                                              : 15;
}

// A candidate that has not run yet may be far slower, so it has one duel at a time. Only a duel ends in a
// judgement, so one is due even if fewer are needed by now than it has had.
static bool entrant_wants_duel(const Standings *standings, const Entrant *entrant) {
    return entrant->stage == STAGE_TRIED &&
           (!entrant->pending ||
            (entrant->duels && entrant->duels + entrant->pending < duels_needed(standings)));
}

static double duel_price(const Standings *standings, int candidate) {
    const Entrant *entrant = &standings->entrants[candidate];
    double ratio = entrant->duels        ? standings_ratio(standings, candidate)
                   : entrant->is_suspect ? suspect_ratio
                                         : feared_ratio;
    return timing_price +
           standings->general_time * fmax(0, ratio - standings_ratio(standings, standings->leader));
}

bool standings_pick(Standings *standings, Match *match) {
    int best = KCC_GENERAL;
    for (int i = 0; i < standings->count; i++)
        if (entrant_wants_duel(standings, &standings->entrants[i]) &&
            (best == KCC_GENERAL || standings_ratio(standings, i) < standings_ratio(standings, best)))
            best = i;
    if (best == KCC_GENERAL) return false;
    Entrant *entrant = &standings->entrants[best];
    *match = (Match){best, standings->leader, (entrant->duels + entrant->pending) % 2 == 0,
                     duel_price(standings, best)};
    if (!standings_spend(standings, match->price, 0)) return false;
    entrant->pending++;
    return true;
}

static void standings_promote(Standings *standings, int candidate) {
    if (standings->leader != KCC_GENERAL) standings->entrants[standings->leader].stage = STAGE_BEATEN;
    standings->entrants[candidate].stage = STAGE_LEADING;
    standings->leader = candidate;
}

static void standings_judge(Standings *standings, int candidate) {
    static const double slack[] = {2, 1.2, 1.1, 1.07, 1.05}; // how far behind it may be, by its duels
    Entrant *entrant = &standings->entrants[candidate];
    double to_beat = entrant->baseline * standings_ratio(standings, standings->leader);
    bool is_last = entrant->duels >= duels_needed(standings);
    double margin = !is_last ? landslide : standings->leader == KCC_GENERAL ? general_margin : leader_margin;
    int round = entrant->duels < (int)COUNT_OF(slack) ? entrant->duels : (int)COUNT_OF(slack);
    double doubt = is_last ? least_gain : round == 1 ? cold_start : jitter;
    if (round > 1 && entrant->time < fmin(to_beat * margin, to_beat - doubt))
        standings_promote(standings, candidate);
    else if (is_last || entrant->time > to_beat * slack[round - 1] + doubt)
        entrant->stage = STAGE_BEATEN;
}

// One long time may be an accident, and would mint credit that the program never earned.
static void baseline_note(Standings *standings, double baseline) {
    standings->general_time = standings->last_baseline ? fmin(standings->last_baseline, baseline) : baseline;
    standings->last_baseline = baseline;
}

void standings_score(Standings *standings, Match match, double challenger_time, double rival_time) {
    double baseline = rival_time / standings_ratio(standings, match.rival);
    baseline_note(standings, baseline);
    if (match.challenger == KCC_GENERAL) {
        baseline_note(standings, challenger_time);
        return;
    }
    standings_annul(standings, match);
    standings->credit -= timing_price + fmax(0, challenger_time - rival_time);
    Entrant *entrant = &standings->entrants[match.challenger];
    if (entrant->stage != STAGE_TRIED) return;
    entrant->time = entrant->duels ? fmin(entrant->time, challenger_time) : challenger_time;
    entrant->baseline = entrant->duels ? fmin(entrant->baseline, baseline) : baseline;
    entrant->duels++;
    standings_judge(standings, match.challenger);
}

void standings_annul(Standings *standings, Match match) {
    if (match.challenger == KCC_GENERAL) return;
    standings->entrants[match.challenger].pending--;
    standings->credit += match.price;
}

void standings_disqualify(Standings *standings, int candidate) {
    standings->entrants[candidate].stage = STAGE_FAILED;
    if (standings->leader == candidate) standings->leader = KCC_GENERAL;
}

int standings_finished(const Standings *standings) {
    int finished = 0;
    for (int i = 0; i < standings->count; i++) finished += standings->entrants[i].stage >= STAGE_LEADING;
    return finished;
}
