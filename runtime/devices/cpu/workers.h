// Spreading a launch's blocks over the cores.
#pragma once

#include "runtime/devices/cpu/block.h"

typedef struct Job Job;

// A zeroed one, given `capacity`, is ready. Its threads start at the first launch that can use them.
typedef struct Workers {
    int capacity;
    pthread_mutex_t lock;
    pthread_cond_t work_came, helper_left;
    Job *jobs; // those that may have blocks left
    pthread_t *threads;
    int count;
    bool is_stopping;
} Workers;

void workers_stop(Workers *workers);

// Runs a launch to its end. The caller runs blocks too, on `*runner`, so a launch goes on even while every
// worker is held by a persistent kernel. Returns false if memory or threads ran out.
bool workers_run(Workers *workers, Runner **runner, CpuLaunch launch);
