// Compiles candidates in the background: a few threads for each device, each of which runs one helper process
// at a time. The threads never touch the device or the compiler, so the program may end whenever it likes.
#pragma once

#include "runtime/tuner/compile_job.h"
#include "runtime/tuner/statistics.h"

#include <pthread.h>

enum { MAX_HELPERS = 16 };

typedef struct Batch Batch;

typedef struct Helpers {
    pthread_mutex_t lock; // guards the batches too
    pthread_cond_t changed;
    Batch *batches; // oldest first
    int limit, thread_count;
    bool is_stopping;
    pthread_t threads[MAX_HELPERS];
} Helpers;

void helpers_start(Helpers *helpers);
void helpers_stop(Helpers *helpers); // after the last batch is cancelled

// What became of one candidate.
typedef struct Outcome {
    Build build;          // its holder frees the arena
    const char *error;    // or NULL
    bool is_inconclusive; // the helper gave no reply, so another process may have better luck
    double seconds;       // of processor time
} Outcome;

// The candidates of one request, which must outlive the batch. None is compiled until it is allowed.
Batch *batch_create(Arena *arena, Helpers *helpers, const CompilerRequest *request, bool uses_cache);

// Lets the first `allowed` candidates be compiled.
void batch_allow(Batch *batch, int allowed);

// How many candidates there are, or zero while that is unknown. Bit N of `*ready` says that N can be taken.
int batch_poll(Batch *batch, unsigned *ready);

Outcome batch_take(Batch *batch, int candidate);

// Waits for all that are allowed.
void batch_wait(Batch *batch);

// Kills its helpers, and frees what was not taken.
void batch_cancel(Batch *batch);
