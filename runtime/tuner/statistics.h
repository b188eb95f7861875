// Which candidate leads a size class, and what each further trial would cost and gain. This is arithmetic
// alone: times, in seconds, come from outside.
//
// A trial runs two variants on the same launch, so it gives their ratio whatever the sizes, the data and the
// clock. Each candidate is known by its ratio to the general variant.
#pragma once

#include "runtime/tuner/budget.h"

#include <kcc.h>

enum { MAX_CANDIDATES = 64, MAX_TRIALS = 6 };

typedef uint64_t CandidateSet;

static inline CandidateSet candidate_bit(int candidate) {
    return (CandidateSet)1 << (unsigned)candidate % MAX_CANDIDATES;
}

// Moves to the next member of the set, if there is one. Start from -1.
static inline bool candidate_next(CandidateSet set, int *candidate) {
    int next = *candidate + 1;
    if (next == MAX_CANDIDATES || !(set >> next)) return false;
    *candidate = next + __builtin_ctzll(set >> next);
    return true;
}

typedef struct CandidateStatistics {
    float predicted;  // its ratio
    float load_price; // zero once its code is loaded
    bool is_suspect;  // it may well be many times slower than predicted
    bool is_judged;   // it needs no more timing
    int trials;
    float ratios[MAX_TRIALS]; // in ascending order
} CandidateStatistics;

typedef struct Statistics {
    double general_time, last_time; // zero until a launch has been timed
    uint64_t launches;              // those of earlier runs too
    bool is_noisy;                  // the device shares its processors with other programs
    bool is_hurried;                // the program asked for the result, whatever it costs
    CandidateStatistics candidates[MAX_CANDIDATES];
} Statistics;

// The candidates as one launch sees them.
typedef struct Field {
    CandidateSet admitting, checked;
    CandidateSet disputed; // they have differed from a leader, and have not yet met the general variant
    double overhead;       // of a trial, beyond the time of its two kernels
    double check_overhead; // the same, for a check
} Field;

typedef struct Pairing {
    int challenger, incumbent;
    bool challenger_starts;
    bool is_check; // the challenger needs no timing, but has yet to agree with the general variant
    Offer offer;
} Pairing;

// A candidate's time as a multiple of the general variant's; 1 until it has been timed.
double statistics_ratio(const Statistics *statistics, int candidate);

// The part of the general variant's time that a faster one could shorten.
double statistics_useful_time(const Statistics *statistics);

// The fastest of those that are checked and admit the launch, or KCC_GENERAL.
int statistics_leader(const Statistics *statistics, const Field *field);

// The trial that promises most for its price. False if there is nothing left to try.
bool statistics_propose(const Statistics *statistics, const Field *field, Pairing *pairing);

// For compiling one more candidate, after `asked` of them.
Offer statistics_compile_offer(const Statistics *statistics, const Field *field, int asked, double price);

// The launches after which a leader of this ratio has earned its first recheck.
uint64_t statistics_recheck_gap(const Statistics *statistics, double ratio, double overhead);

// Takes in the time of one launch.
void statistics_measure(Statistics *statistics, int candidate, double time);

// Takes in a trial. Returns whether that changed what is known of the challenger.
bool statistics_score(Statistics *statistics, const Pairing *pairing, double challenger_time,
                      double incumbent_time);
