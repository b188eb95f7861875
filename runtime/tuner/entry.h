// Advances a tuning entry. The tuner has no thread of its own for this: it is done on the program's launches
// and waits, under the tuner's lock.
#pragma once

#include "runtime/tuner/pin.h"
#include "runtime/tuner/signature_table.h"

struct Tuner {
    const Instance *instance;
    kcc_device *device;
    const char *off_reason; // why launches are not tuned, or NULL
    uint8_t *roles;         // that fold every integer
    Arena arena;

    pthread_mutex_t lock; // guards what follows
    ResultStore store;
    SignatureTable table;
    Pin pin;
    int64_t next_search; // the time before which none starts
};

// What a launch is to run.
typedef struct Pick {
    Variant variant;
    Search *search; // if the launch is the next of this search's open trial
    bool is_settled;
} Pick;

// Counts the launch in its entry, which becomes the table's latest.
Pick entry_pick(Tuner *tuner, const LaunchSignature *launched, kcc_stream *stream);

typedef enum Pace {
    PACE_POLL,   // only take in what is ready
    PACE_BUDGET, // and start a search if it is time
    PACE_HURRY,  // drop the budget, and have every candidate compiled
    PACE_WAIT,   // and wait for them, and for the trials under way
} Pace;

// Whatever fails here leaves the entry with the variant that it has.
void entry_advance(Tuner *tuner, TuningEntry *entry, Pace pace);

// What a launch that is no trial runs.
Variant entry_leader(const TuningEntry *entry);

// Gives up a variant that could not be launched, if it is this entry's.
void entry_reject(TuningEntry *entry, Variant variant);
