// What a whole process costs.
#pragma once

#include "bench/bench.h"

typedef struct Cost {
    double milliseconds, megabytes;
} Cost;

// Runs a command that prints its own cost: seconds, then KiB.
Cost process_run(const char *const command[]);

// The medians of three runs of a command that prints nothing. The list ends with NULL.
Cost process_measure(Bench *bench, const char *const command[]);
