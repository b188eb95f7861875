// Times pairs of the program's own launches with events, which are read later, once they have passed.
#pragma once

#include "runtime/tuner/statistics.h"
#include "runtime/tuner/variant.h"

enum { MAX_TRIALS = 24 }; // under way at once: the host may be a thousand launches ahead of the device

typedef struct Trial {
    Pairing pairing;
    int queued; // of its two launches
    LaunchSpan launches[2];
    void *events[2][2];
} Trial;

// A ring, oldest first. A zeroed one, given its device, is empty.
typedef struct TrialQueue {
    kcc_device *device;
    unsigned first, count;
    Trial ring[MAX_TRIALS];
} TrialQueue;

// There must be room, and no open trial.
void trials_begin(TrialQueue *trials, Pairing pairing);

// The trial that still needs a launch, or NULL.
Trial *trials_open(TrialQueue *trials);

// The candidate that runs the trial's next launch.
int trial_next_candidate(const Trial *trial);

// Queues the launch as the open trial's next. If it cannot be timed, the trial is cancelled.
kcc_status trials_launch(TrialQueue *trials, Statistics *statistics, Variant variant, Launch *launch);

void trials_cancel_open(TrialQueue *trials, Statistics *statistics);

// Scores the trials that are over.
void trials_collect(TrialQueue *trials, Statistics *statistics, bool wait);

void trials_free(TrialQueue *trials);
