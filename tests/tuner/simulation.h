// A program of one kernel under the tuner's policy, with made-up times and no device.
#pragma once

#include "runtime/tuner/statistics.h"

enum { MOST_SIMULATED = 8 };

typedef struct SimulatedCandidate {
    double ratio, predicted;
    double ready_at; // seconds after the first launch; zero if it is embedded
} SimulatedCandidate;

typedef struct Simulation {
    double general_time, overhead; // of a launch, and of a trial's copies
    double age;                    // of the process, at the first launch
    int count;
    SimulatedCandidate candidates[MOST_SIMULATED];

    // What came of it.
    double clock;
    int leader;
    int first_trial, first_lead; // the numbers of those launches, from 1; or zero
    int trials[MOST_SIMULATED];
} Simulation;

// Makes launches until there are `launches` of them, or they have taken `seconds`. Returns their number.
int simulation_run(Simulation *simulation, int launches, double seconds);
