// What the three parts of a search step share: search.c drives it, leader.c chooses and loads variants, and
// contest.c decides what to try. All of this allocates in arenas.
#pragma once

#include "runtime/tuner/search.h"

typedef struct Search {
    Tuner *tuner;
    Step *step;
    Entry *entry;
    SizeClass *size_class;
    bool is_open;            // something is still to be compiled or tried
    double promise;          // the best gain over price among that
    bool is_short_of_credit; // for a trial that is well worth its price
    Arena scratch;
} Search;

typedef enum Readiness { READY, UNFIT, BLOCKED } Readiness;

// Loading waits for all queued work, and the launch's stream may be waiting for the host.
bool device_may_load(const Search *search);

// These two mark a candidate that is of no use to the entry as refused. The second loads it.
bool candidate_admits(Search *search, int candidate, Fit *fit);
Readiness candidate_ready(Search *search, int candidate, const Fit *fit);

// Brings the entry's leader up to date.
void leader_choose(Search *search);

// The leader's time over the general variant's.
double entry_ratio(const Entry *entry);

// Sets the entry's time and saving.
void entry_price(Entry *entry);

// Finds what the step's launch may write, and so whether it can be a trial. `variant` may be NULL.
void reach_find(Search *search, const Variant *variant);

// Makes the launch a check of the leader, if one is due.
void leader_recheck(Search *search);

// Starts the compiles and the trial that are due.
void contest_advance(Search *search);
