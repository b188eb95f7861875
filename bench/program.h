// What a user's program does with one plain kernel: it launches, perhaps at changing sizes, and then waits.
#pragma once

#include "bench/workload.h"

typedef struct Program {
    const Plain *plain;
    Workload workload; // the memory, which is enough for every size
    int64_t *sizes;    // of the launches, taken in turn
    int size_count, launches;
    bool waits;    // after every launch, not only after the last
    bool is_alone; // kcc is its only CUDA code: its tensors are its device's own, and no context is current
    double host_seconds; // of computing between the last launch and the final wait
} Program;

// With `changes`, each size is drawn from the top quarter of those up to `size`, with a fixed seed.
Program program_create(Bench *bench, const Plain *plain, int64_t size, bool changes);
void program_free(Program *program);

// Estimates the seconds of one launch from `count` of them, whose sizes are evenly spaced quantiles of the
// program's.
double program_sample(const Program *program, const Contender *contender, int count);

// The same roughly and quickly, to decide how many launches to make.
double program_pilot(const Program *program, const Contender *contender);

// A program's launches, made ready for a contender's device and dialect, so that no clock covers that.
typedef struct Run {
    const Program *program;
    Contender contender;
    int size_count;
    Tensors copies; // of the workload, for a program that is alone
    Tensors *views; // one for each size, as are the calls
    Call *calls;
} Run;

Run run_prepare(const Program *program, Contender contender);
void run_free(Run *run);

// Queues the launch of this number.
void run_launch(const Run *run, int launch);

// Runs the program, and returns the seconds from its first launch to the end of its final wait.
double run_time(const Run *run);
