// Compiles candidates in the background: a few threads for each device, each of which runs one helper process
// at a time. The threads never touch the device or the compiler, so the program may end whenever it likes.
#pragma once

#include "runtime/tuner/compile_job.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_HELPERS = 16 };

typedef struct Job Job;

typedef struct Helpers {
    pthread_mutex_t lock; // guards the jobs too
    pthread_cond_t changed;
    Job *queue; // highest priority first
    int limit, thread_count, unfinished;
    int ending; // helpers whose jobs are done, but which have not been reaped
    bool is_stopping;
    pthread_t threads[MAX_HELPERS];
} Helpers;

// The compile of one candidate.
struct Job {
    Arena arena;
    CompileJob message;
    uint32_t candidate;
    double priority;
    Job *next; // for its owner

    // What became of it, once `is_done`.
    CompileReply reply;
    const char *error;    // or NULL
    bool is_inconclusive; // the helper gave no reply, so another process may have better luck
    double seconds;       // of processor time
    atomic_bool is_done;

    Helpers *helpers; // NULL until it is started
    Job *next_queued;
    char *program, **environment;
    pid_t process; // while it may be killed
    int file;
    bool is_cancelled;
};

void helpers_start(Helpers *helpers);
void helpers_stop(Helpers *helpers); // after the last job is freed

// Queues a job, from calloc, whose message, candidate and priority are set. Allocates in its arena.
void job_start(Job *job, Helpers *helpers);

void job_wait(Job *job);

// Kills its helper, and does not wait.
void job_cancel(Job *job);

// Cancels it too.
void job_free(Job *job);
