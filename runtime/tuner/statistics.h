// Which candidate leads a search, and what may be spent to find out. This is arithmetic alone: times, in
// seconds, come from outside.
//
// A candidate is timed in trials: two launches in a row, one its own and one the leader's. So a kernel whose
// work drifts, or a clock that does, meets both alike. Of several times the least counts, since all that
// disturbs a launch makes it longer.
#pragma once

#include <kcc.h>

enum { MAX_CANDIDATES = 16 };

typedef enum Stage { STAGE_AWAITED, STAGE_ON_TRIAL, STAGE_LEADING, STAGE_BEATEN, STAGE_FAILED } Stage;

typedef struct CandidateStatistics {
    Stage stage;
    bool is_suspect; // it may well be many times slower
    int trials, pending;
    double time, baseline; // its own, and what the general variant would have taken in the same trials
} CandidateStatistics;

// Starts as {.leader = KCC_GENERAL}.
typedef struct Statistics {
    int count; // zero until it is known
    int leader;
    double general_time, last_baseline;
    double credit;   // how much tuning may still cost
    bool is_hurried; // the program asked for the result, whatever it costs
    CandidateStatistics candidates[MAX_CANDIDATES];
} Statistics;

// Either side may be KCC_GENERAL. When both are, the trial only measures the kernel.
typedef struct Pairing {
    int challenger, incumbent;
    bool challenger_starts;
    double price; // what was set aside for it
} Pairing;

// A candidate's time as a multiple of the general variant's.
double statistics_ratio(const Statistics *statistics, int candidate);

// Credits the launches that were made since the last call.
void statistics_earn(Statistics *statistics, uint64_t launches);

// Takes `price` from the credit if that leaves `reserve`.
bool statistics_spend(Statistics *statistics, double price, double reserve);

// The next trial that is worth having and can be paid for.
bool statistics_pick(Statistics *statistics, Pairing *pairing);

void statistics_score(Statistics *statistics, Pairing pairing, double challenger_time, double incumbent_time);

// For a trial that tells nothing.
void statistics_cancel(Statistics *statistics, Pairing pairing);

// Takes out a candidate that cannot be compiled, loaded or launched.
void statistics_drop(Statistics *statistics, int candidate);

// The candidates that need no more trials.
int statistics_finished(const Statistics *statistics);
