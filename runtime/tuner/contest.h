// Moves a contest along. The tuner has no thread of its own for this: it is done on the program's launches
// and waits, under the tuner's lock.
#pragma once

#include "runtime/tuner/pin.h"
#include "runtime/tuner/roster.h"

struct Tuner {
    const Instance *instance;
    kcc_device *device;
    const char *idleness; // why launches are not tuned, or NULL
    uint8_t *roles;       // that fold every integer
    Arena arena;

    pthread_mutex_t lock; // guards what follows
    Archive archive;
    Roster roster;
    Pin pin;
    int64_t next_race; // the time before which none starts
};

// What a launch is to run.
typedef struct Pick {
    Variant variant;
    Race *trial; // if the launch is the next of this race's open duel
    bool is_settled;
} Pick;

// Counts the launch in its contest, which becomes the roster's latest.
Pick contest_pick(Tuner *tuner, const Fingerprint *launched, kcc_stream *stream);

typedef enum Pace {
    PACE_WATCH,  // only take in what is ready
    PACE_BUDGET, // and start a race if it is time
    PACE_HURRY,  // drop the budget, and order every candidate
    PACE_WAIT,   // and wait for them, and for the trials under way
} Pace;

// Whatever fails here leaves the contest with the variant that it has.
void contest_advance(Tuner *tuner, Contest *contest, Pace pace);

// What a launch that is no trial runs.
Variant contest_leader(const Contest *contest);

// Gives up a variant that could not be launched, if it is this contest's.
void contest_reject(Contest *contest, Variant variant);
