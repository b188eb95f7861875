// Running other programs, and what a whole process costs.
#pragma once

#include "bench/bench.h"

typedef struct Command {
    const char *words[16]; // up to a NULL
} Command;

// Runs as many at once as there are cores, and returns whether all succeeded.
bool commands_run(const Command *commands, size_t count);

// Runs a command that must succeed, and prints no more than a pipe holds. Keeps the start of that, as a
// string.
void process_read(const char *const command[], char *output, size_t size);

typedef struct Cost {
    double milliseconds, megabytes;
} Cost;

// Runs a command that prints its own cost: seconds, then KiB.
Cost process_run(const char *const command[]);

// The medians of three runs of a command that prints nothing. The list ends with NULL.
Cost process_measure(Bench *bench, const char *const command[]);
