// Timing a few ways to do one thing. They take turns, so that a change in the machine's speed meets them all.
#pragma once

#include "bench/bench.h"

typedef struct Racer {
    const char *name;
    void (*run)(void *context); // NULL if it cannot run here
    double seconds;             // its median, or NaN
} Racer;

// Runs each racer once to warm it, and then `rounds` times.
void race_run(Bench *bench, Racer *racers, size_t count, int rounds, void *context);

// Prints each racer's microseconds for one of its `repeats`, and how many times as fast as the first it is.
void race_print(const Racer *racers, size_t count, int repeats);
