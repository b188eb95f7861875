// One step of tuning for a signature: takes in what is ready, chooses the leader, and starts what is due. The
// caller holds the tuner's lock. Whatever fails here leaves the program with a variant that is checked.
#pragma once

#include "runtime/tuner/trials.h"

typedef struct Step {
    // To find or make the entry, unless that is given. It becomes the table's latest.
    const LaunchSignature *launched;
    Entry *entry; // NULL afterwards if there is no memory or no class for it
    enum {
        STEP_CHOOSE, // only the leader
        STEP_POLL,   // and take in what is ready
        STEP_SPEND,  // and start the compiles that are due
        STEP_WAIT,   // and wait for them, and for the trial under way
    } depth;
    Hold *hold;        // of the launch that this is for, or NULL
    bool follows_wait; // the program has just waited, so loading code costs little
    // If the launch can be a trial: it, its reach if it has no arguments, and where to say what it should do.
    const Launch *launch;
    const Reach *reach;
    NextTrial *next;
} Step;

void search_step(Tuner *tuner, Step *step);

void class_set_eager(Tuner *tuner, SizeClass *size_class, bool is_eager);

static inline bool entry_has_choice(const Entry *entry) {
    return entry->leader.variant && entry->candidate == KCC_GENERAL;
}

// Whether the leader is a record's choice that has yet to be checked.
static inline bool entry_awaits_check(const Entry *entry) {
    const Variant *leader = entry->leader.variant;
    return leader && leader->trust != TRUST_CHECKED && !class_obstacle(entry->size_class);
}

// Unloads the variants that no launch runs and no class wants to try. The device must be quiescent.
void search_sweep(Tuner *tuner);
