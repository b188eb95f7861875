// The running part of a contest: it measures the kernel, has candidates compiled as the budget allows, loads
// them and times them on the program's launches.
#pragma once

#include "runtime/tuner/duels.h"
#include "runtime/tuner/helpers.h"

typedef struct RaceEntry {
    Variant variant;
    const char *title, *error; // each may be NULL
    int registers;
} RaceEntry;

typedef struct Race {
    Arena arena;
    const Instance *instance;
    const Fingerprint *print;
    Standings standings;
    Duels duels;
    Batch *batch; // NULL until the first candidate is paid for
    int allowed;
    uint64_t launches, credited, next_measure; // counts of launches
    bool is_inconclusive;                      // something failed that may not fail again
    const char *explanation;                   // of the first candidate that was loaded
    RaceEntry entries[MAX_CANDIDATES];
} Race;

// `print` must outlive the race. NULL if memory runs out.
Race *race_create(const Instance *instance, const Fingerprint *print);

// Waits for the launches of its variants, as does race_unload_losers.
void race_free(Race *race);
void race_unload_losers(Race *race);

// Kills the helpers that are still at work.
void race_stop(Race *race);

// Takes in the times that are ready, credits all `launches` so far, and orders what candidates it can afford.
// Allocates in the arena, as do race_load and race_report.
void race_update(Race *race, uint64_t launches);

bool race_has_arrivals(Race *race);

// Loads the candidates that have been compiled. The device must be calm.
void race_load(Race *race);

// Opens a duel, if one is due.
void race_arrange(Race *race);

// The side that runs the next launch as a trial. False if that launch is none.
bool race_next_trial(Race *race, int *candidate);

Variant race_variant(const Race *race, int candidate);

// Takes out a candidate for the reason in kcc_last_error. A passing one may not hold in another run.
void race_disqualify(Race *race, int candidate, bool is_passing);

bool race_is_over(const Race *race);

// A table of the candidates.
void race_report(Text *text, const Race *race);
