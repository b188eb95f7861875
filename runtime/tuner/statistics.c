// The budget keeps a program close behind one that never tuned: each launch earns a share of the general
// variant's time, and all that the leader saves.
#include "runtime/tuner/statistics.h"

#include "support/arena.h"

#include <math.h>

static const double share = 0.025;
static const double jitter = 2.5e-6;      // of a few times that events took, on an idle device
static const double empty_launch = 8e-6;  // as events time it
static const double timing_price = 20e-6; // of a trial's four events
static const double cold_start = 40e-6;   // what a first launch may take longer, its code not yet in a cache

// A variant must clearly beat the general one, which is the safer choice when the data changes.
static const double general_margin = 0.97, leader_margin = 0.99, least_gain = 0.3e-6;
static const double early_margin = 0.75;

// What is set aside for a first trial, in launches of the general variant.
static const double usual_ratio = 2, suspect_ratio = 12;

double statistics_ratio(const Statistics *statistics, int candidate) {
    if (candidate == KCC_GENERAL || !statistics->candidates[candidate].trials) return 1;
    return statistics->candidates[candidate].time / statistics->candidates[candidate].baseline;
}

// Much of a very short time is the events' own, and the rest is mostly the launch's, which no variant
// shortens.
void statistics_earn(Statistics *statistics, uint64_t launches) {
    double saved = 1 - statistics_ratio(statistics, statistics->leader);
    double time = fmax(statistics->general_time - empty_launch, statistics->general_time / 10);
    statistics->credit += (double)launches * time * (share + saved);
}

bool statistics_spend(Statistics *statistics, double price, double reserve) {
    if (!statistics->is_hurried && statistics->credit < price + reserve) return false;
    statistics->credit -= price;
    return true;
}

// Noise is a larger part of a short launch.
static int trials_needed(const Statistics *statistics) {
    return statistics->general_time > 2e-3     ? 3
           : statistics->general_time > 100e-6 ? 5
           : statistics->general_time > 20e-6  ? 9
                                               : 15;
}

// A candidate that has not run yet may be far slower, so it has one trial at a time. It is judged only when a
// trial ends, so with none pending it always gets another.
static bool candidate_wants_trial(const Statistics *statistics, const CandidateStatistics *own) {
    return own->stage == STAGE_ON_TRIAL &&
           (!own->pending || (own->trials && own->trials + own->pending < trials_needed(statistics)));
}

static double trial_price(const Statistics *statistics, int candidate) {
    const CandidateStatistics *own = &statistics->candidates[candidate];
    double ratio = own->trials       ? statistics_ratio(statistics, candidate)
                   : own->is_suspect ? suspect_ratio
                                     : usual_ratio;
    return timing_price +
           statistics->general_time * fmax(0, ratio - statistics_ratio(statistics, statistics->leader));
}

bool statistics_pick(Statistics *statistics, Pairing *pairing) {
    int best = KCC_GENERAL;
    for (int i = 0; i < statistics->count; i++)
        if (candidate_wants_trial(statistics, &statistics->candidates[i]) &&
            (best == KCC_GENERAL || statistics_ratio(statistics, i) < statistics_ratio(statistics, best)))
            best = i;
    if (best == KCC_GENERAL) return false;
    CandidateStatistics *own = &statistics->candidates[best];
    *pairing = (Pairing){best, statistics->leader, (own->trials + own->pending) % 2 == 0,
                         trial_price(statistics, best)};
    if (!statistics_spend(statistics, pairing->price, 0)) return false;
    own->pending++;
    return true;
}

static void statistics_promote(Statistics *statistics, int candidate) {
    if (statistics->leader != KCC_GENERAL) statistics->candidates[statistics->leader].stage = STAGE_BEATEN;
    statistics->candidates[candidate].stage = STAGE_LEADING;
    statistics->leader = candidate;
}

static void statistics_judge(Statistics *statistics, int candidate) {
    static const double slack[] = {2, 1.2, 1.1, 1.07, 1.05}; // how far behind it may be, by its trials
    CandidateStatistics *own = &statistics->candidates[candidate];
    double to_beat = own->baseline * statistics_ratio(statistics, statistics->leader);
    bool is_last = own->trials >= trials_needed(statistics);
    double margin = !is_last                            ? early_margin
                    : statistics->leader == KCC_GENERAL ? general_margin
                                                        : leader_margin;
    int round = own->trials < (int)COUNT_OF(slack) ? own->trials : (int)COUNT_OF(slack);
    double doubt = is_last ? least_gain : round == 1 ? cold_start : jitter;
    if (round > 1 && own->time < fmin(to_beat * margin, to_beat - doubt))
        statistics_promote(statistics, candidate);
    else if (is_last || own->time > to_beat * slack[round - 1] + doubt)
        own->stage = STAGE_BEATEN;
}

// One long time may be an accident, and would mint credit that the program never earned.
static void baseline_note(Statistics *statistics, double baseline) {
    statistics->general_time =
        statistics->last_baseline ? fmin(statistics->last_baseline, baseline) : baseline;
    statistics->last_baseline = baseline;
}

void statistics_score(Statistics *statistics, Pairing pairing, double challenger_time,
                      double incumbent_time) {
    double baseline = incumbent_time / statistics_ratio(statistics, pairing.incumbent);
    baseline_note(statistics, baseline);
    if (pairing.challenger == KCC_GENERAL) {
        baseline_note(statistics, challenger_time);
        return;
    }
    statistics_cancel(statistics, pairing);
    statistics->credit -= timing_price + fmax(0, challenger_time - incumbent_time);
    CandidateStatistics *own = &statistics->candidates[pairing.challenger];
    if (own->stage != STAGE_ON_TRIAL) return;
    own->time = own->trials ? fmin(own->time, challenger_time) : challenger_time;
    own->baseline = own->trials ? fmin(own->baseline, baseline) : baseline;
    own->trials++;
    statistics_judge(statistics, pairing.challenger);
}

void statistics_cancel(Statistics *statistics, Pairing pairing) {
    if (pairing.challenger == KCC_GENERAL) return;
    statistics->candidates[pairing.challenger].pending--;
    statistics->credit += pairing.price;
}

void statistics_drop(Statistics *statistics, int candidate) {
    statistics->candidates[candidate].stage = STAGE_FAILED;
    if (statistics->leader == candidate) statistics->leader = KCC_GENERAL;
}

int statistics_finished(const Statistics *statistics) {
    int finished = 0;
    for (int i = 0; i < statistics->count; i++) finished += statistics->candidates[i].stage >= STAGE_LEADING;
    return finished;
}
