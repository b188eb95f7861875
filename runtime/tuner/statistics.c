// A step is worth taking when its gain over the launches that are still expected exceeds its price. A program
// that has run for long is expected to run on, so ever less promising candidates get their turn.
#include "runtime/tuner/statistics.h"

#include <math.h>

static const double empty_launch = 6e-6;  // as events time it
static const double jitter = 2.5e-6;      // of the times that events take
static const double cold_start = 40e-6;   // what a first launch may take longer, its code not yet in a cache
static const double time_slice = 3e-3;    // what other programs may take from a launch on the cpu
static const double timing_price = 30e-6; // of a trial's events and commands

// A variant must clearly beat the general one, which is the safer choice when the data changes.
static const double general_margin = 0.97, leader_margin = 0.99, least_gain = 0.3e-6;
static const double most_shrunk = 0.9;

static const double hopeless_prediction = 1.5;
static const double model_doubt = 0.15, least_hope = 0.01; // as parts of the leader's time
static const double compile_hope = 0.4;                    // the same, for a candidate yet to be predicted

// What is set aside for a first trial, as a multiple of the predicted time. The model is right about its best
// candidate more often than about the others.
static const double first_risk = 1.25, later_risk = 2, suspect_risk = 8;

double statistics_ratio(const Statistics *statistics, int candidate) {
    if (candidate == KCC_GENERAL || !statistics->candidates[candidate].trials) return 1;
    const CandidateStatistics *own = &statistics->candidates[candidate];
    return sqrt((double)own->ratios[(own->trials - 1) / 2] * own->ratios[own->trials / 2]);
}

// Most of a very short time is the launch's own.
double statistics_useful_time(const Statistics *statistics) {
    return fmax(statistics->general_time - empty_launch, statistics->general_time / 20);
}

// What is saved if each of the launches that are still expected takes `part` of the general variant's less.
static double expected_gain(const Statistics *statistics, double part) {
    return part * statistics_useful_time(statistics) * (40 + (double)statistics->launches / 2);
}

static bool candidate_beats_general(const Statistics *statistics, int candidate) {
    double ratio = statistics_ratio(statistics, candidate);
    return statistics->candidates[candidate].is_judged && ratio < general_margin &&
           (1 - ratio) * statistics->general_time > least_gain;
}

int statistics_leader(const Statistics *statistics, const Field *field) {
    int leader = KCC_GENERAL;
    for (int i = -1; candidate_next(field->admitting & field->checked, &i);)
        if (candidate_beats_general(statistics, i) &&
            statistics_ratio(statistics, i) < statistics_ratio(statistics, leader))
            leader = i;
    return leader;
}

static double candidate_prediction(const Statistics *statistics, int candidate) {
    return candidate == KCC_GENERAL ? 1 : fmax(statistics->candidates[candidate].predicted, 0.01);
}

// Each candidate that has been tried leaves less to hope for from the next.
static double hope_decay(const Statistics *statistics, const Field *field, int others) {
    for (int i = -1; candidate_next(field->admitting, &i);) others += statistics->candidates[i].trials > 0;
    return 1 + others;
}

// The model's error on one kernel, in logarithms of measured over predicted times.
typedef struct Calibration {
    double bias, doubt; // its mean, and its deviation from plan to plan
    double weight;      // of the mean: zero until several trials have agreed on it
} Calibration;

static Calibration calibration_find(const Statistics *statistics, const Field *field) {
    double count = 0, sum = 0, squares = 0, prior = model_doubt * model_doubt;
    for (int i = -1; candidate_next(field->admitting, &i);) {
        if (!statistics->candidates[i].trials) continue;
        double error = log(statistics_ratio(statistics, i) / candidate_prediction(statistics, i));
        count++;
        sum += error;
        squares += error * error;
    }
    if (count < 2) return (Calibration){.doubt = model_doubt};
    double variance = fmin((prior + squares - sum * sum / count) / count, prior);
    return (Calibration){sum / count, sqrt(variance), 1 - variance / prior};
}

// The model's errors are much the same for all plans of a kernel, so a candidate is expected to be to the
// leader as their predictions are. But a leader that falls short of its own may have a flaw of its own.
static Offer first_offer(const Statistics *statistics, const Field *field, int candidate, int leader) {
    double lead = statistics_ratio(statistics, leader);
    double relative = candidate_prediction(statistics, candidate) / candidate_prediction(statistics, leader);
    double absolute = candidate_prediction(statistics, candidate) / lead;
    if (leader != KCC_GENERAL) relative = fmax(fmin(relative, sqrt(relative * absolute)), 0.5);
    Calibration calibration = calibration_find(statistics, field);
    relative *= pow(absolute * exp(calibration.bias) / relative, calibration.weight);
    double hope =
        fmax((1 - relative + calibration.doubt) / hope_decay(statistics, field, 0), least_hope / relative);
    bool is_suspect = statistics->candidates[candidate].is_suspect;
    double risk = is_suspect || statistics->is_noisy     ? suspect_risk
                  : hope_decay(statistics, field, 0) > 1 ? later_risk
                                                         : first_risk;
    return (Offer){statistics->general_time * lead * relative * risk + field->overhead,
                   .gain = expected_gain(statistics, lead * hope / (is_suspect ? 3 : 1))};
}

// False if the candidate needs no trial.
static bool pairing_make(const Statistics *statistics, const Field *field, int candidate, int leader,
                         Pairing *pairing) {
    const CandidateStatistics *own = &statistics->candidates[candidate];
    double time = statistics->general_time;
    double ratio = statistics_ratio(statistics, candidate), lead = statistics_ratio(statistics, leader);
    double ahead = fmax(lead - ratio, 0), gain = expected_gain(statistics, ahead + least_hope * lead);
    bool would_lead = candidate_beats_general(statistics, candidate) && ratio < leader_margin * lead;
    *pairing = (Pairing){candidate, leader, .challenger_starts = own->trials % 2 == 0};
    if (field->disputed & candidate_bit(candidate) || (would_lead && !(field->checked >> candidate & 1))) {
        pairing->incumbent = KCC_GENERAL;
        pairing->is_check = true;
        pairing->offer = (Offer){time * (1 - lead + ratio) + field->check_overhead, gain,
                                 ahead * time * (double)statistics->launches};
    } else if (own->is_judged) {
        return false;
    } else if (own->trials) {
        pairing->offer = (Offer){time * ratio + field->overhead, .gain = gain};
    } else {
        if (own->predicted >= hopeless_prediction && !statistics->is_hurried) return false;
        pairing->offer = first_offer(statistics, field, candidate, leader);
    }
    pairing->offer.price += timing_price + own->load_price;
    return true;
}

// While the general variant leads, each launch that puts off a good check forgoes that candidate's gain.
static double pairing_merit(const Pairing *pairing, int leader) {
    if (pairing->is_check && leader == KCC_GENERAL && offer_is_good(pairing->offer)) return INFINITY;
    return pairing->offer.gain / pairing->offer.price;
}

bool statistics_propose(const Statistics *statistics, const Field *field, Pairing *pairing) {
    int leader = statistics_leader(statistics, field);
    double best = -1;
    for (int i = -1; candidate_next(field->admitting, &i);) {
        Pairing own;
        if (!pairing_make(statistics, field, i, leader, &own) || pairing_merit(&own, leader) <= best)
            continue;
        best = pairing_merit(&own, leader);
        *pairing = own;
    }
    return best >= 0;
}

Offer statistics_compile_offer(const Statistics *statistics, const Field *field, int asked, double price) {
    double lead = statistics_ratio(statistics, statistics_leader(statistics, field));
    return (Offer){price, .gain = expected_gain(statistics, lead * compile_hope /
                                                                hope_decay(statistics, field, asked / 2))};
}

// A recheck takes a hundredth of what the leader has saved, or a little more where that is next to nothing.
uint64_t statistics_recheck_gap(const Statistics *statistics, double ratio, double overhead) {
    double price = statistics->general_time + overhead + timing_price;
    double earned = statistics_useful_time(statistics) * (fmax(1 - ratio, 0) + 0.1) / 100;
    return (uint64_t)fmin(price / earned, 1e6);
}

// One long time may be an accident, and would mint credit that the program never earned.
void statistics_measure(Statistics *statistics, int candidate, double time) {
    time /= statistics_ratio(statistics, candidate);
    statistics->general_time = statistics->last_time ? fmin(statistics->last_time, time) : time;
    statistics->last_time = time;
}

// An even number, so that each side starts as often. Noise is a larger part of a short launch.
static int trials_needed(const Statistics *statistics) {
    if (statistics->general_time < 20e-6) return MAX_TRIALS;
    return statistics->general_time < 100e-6 || statistics->is_noisy ? 4 : 2;
}

static bool candidate_is_decided(const Statistics *statistics, int candidate, int incumbent) {
    int trials = statistics->candidates[candidate].trials;
    double ratio = statistics_ratio(statistics, candidate), lead = statistics_ratio(statistics, incumbent);
    double factor = fmax(ratio / lead, lead / ratio), gap = fabs(ratio - lead) * statistics->general_time;
    bool is_clear =
        statistics->is_noisy ? factor > 1 + 1.0 / trials && gap > (trials > 1 ? jitter : time_slice)
        : gap > cold_start   ? factor > 1 / general_margin
                             : factor > 1 + 0.15 / trials && gap > jitter && (trials > 1 || ratio < lead);
    if (trials > 1 && trials % 2) return false; // the second to run finds the data in the cache
    return is_clear || trials >= trials_needed(statistics);
}

static void ratio_insert(CandidateStatistics *own, float ratio) {
    int at = own->trials++;
    for (; at && own->ratios[at - 1] > ratio; at--) own->ratios[at] = own->ratios[at - 1];
    own->ratios[at] = ratio;
}

// Each leader is timed against the last, and noise favours whichever wins, so along a chain of leaders the
// errors multiply. A check measures the end of the chain directly. All gains then shrink, and keep their
// order.
static void gains_shrink(Statistics *statistics, double chained, double direct) {
    float power = (float)(log(fmin(direct, most_shrunk)) / log(chained));
    for (CandidateStatistics *own = statistics->candidates; own < statistics->candidates + MAX_CANDIDATES;
         own++)
        for (int i = 0; i < own->trials; i++)
            if (own->ratios[i] < 1) own->ratios[i] = powf(own->ratios[i], power);
}

// A judged candidate keeps its place, since the others were measured against it. But if it is now clearly
// behind the general variant, the work has changed, and it starts again.
static bool check_score(Statistics *statistics, int candidate, double time, double general_time) {
    double ratio = statistics_ratio(statistics, candidate), direct = time / general_time;
    if (!candidate_beats_general(statistics, candidate)) return false;
    if (time > general_time / general_margin + cold_start) {
        statistics->candidates[candidate].trials = 0;
        statistics->candidates[candidate].is_judged = false;
        return true;
    }
    if (fmin(direct, most_shrunk) < 2 * ratio) return false;
    gains_shrink(statistics, ratio, direct);
    return true;
}

bool statistics_score(Statistics *statistics, const Pairing *pairing, double challenger_time,
                      double incumbent_time) {
    statistics_measure(statistics, pairing->incumbent, incumbent_time);
    if (pairing->challenger == KCC_GENERAL) return false;
    CandidateStatistics *own = &statistics->candidates[pairing->challenger];
    if (own->is_judged) return check_score(statistics, pairing->challenger, challenger_time, incumbent_time);
    ratio_insert(
        own, (float)(challenger_time / incumbent_time * statistics_ratio(statistics, pairing->incumbent)));
    own->is_judged = candidate_is_decided(statistics, pairing->challenger, pairing->incumbent);
    return true;
}
