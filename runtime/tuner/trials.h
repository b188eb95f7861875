// Runs a size class's trials on the program's launches, one at a time, and draws the conclusions.
#pragma once

#include "runtime/tuner/state.h"

// What a launch is to do besides running its leader.
typedef struct NextTrial {
    enum { NEXT_NOTHING, NEXT_MEASURE, NEXT_REPLAY, NEXT_REHEARSAL } kind;
    Pairing pairing;
    Fit challenger;
    bool is_against_general, is_awaited;
    Reach reach;
} NextTrial;

// Queues the trial, and unless it is a rehearsal the program's launch, whose status it returns.
kcc_status trial_start(Tuner *tuner, Entry *entry, NextTrial *next, Launch *launch);

// Takes in the pending trial, if it is over.
void trial_collect(Tuner *tuner, SizeClass *size_class, bool waits);
