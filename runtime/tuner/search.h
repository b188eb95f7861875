// The search for one signature's fastest variant: it measures the kernel, has candidates compiled as the
// budget allows, loads them and times them on the program's launches.
#pragma once

#include "runtime/tuner/helpers.h"
#include "runtime/tuner/trials.h"

typedef struct Candidate {
    Variant variant;
    const char *title, *error; // each may be NULL
    int registers;
} Candidate;

typedef struct Search {
    Arena arena;
    const Instance *instance;
    const LaunchSignature *signature;
    Statistics statistics;
    TrialQueue trials;
    Batch *batch; // NULL until the first candidate is paid for
    int allowed;
    uint64_t launches, credited, next_measure; // counts of launches
    bool is_inconclusive;                      // something failed that may not fail again
    const char *explanation;                   // of the first candidate that was loaded
    Candidate candidates[MAX_CANDIDATES];
} Search;

// `signature` must outlive the search. NULL if memory runs out.
Search *search_create(const Instance *instance, const LaunchSignature *signature);

// Waits for the launches of its variants, as does search_unload_losers.
void search_free(Search *search);
void search_unload_losers(Search *search);

// Kills the helpers that are still at work.
void search_stop(Search *search);

// Takes in the times that are ready, credits all `launches` so far, and requests the compiles it can afford.
// Allocates in the arena, as do search_load and search_report.
void search_update(Search *search, uint64_t launches);

bool search_has_ready(Search *search);

// Loads the candidates that have been compiled. The device must be quiescent.
void search_load(Search *search);

// Opens a trial, if one is due.
void search_schedule_trial(Search *search);

// The candidate that runs the next launch, as part of a trial. False if no trial is open.
bool search_next_trial(Search *search, int *candidate);

Variant search_variant(const Search *search, int candidate);

// Takes out a candidate for the reason in kcc_last_error. A transient one may not hold in another run.
void search_drop(Search *search, int candidate, bool is_transient);

bool search_is_over(const Search *search);

// A table of the candidates.
void search_report(Text *text, const Search *search);
