// A feeder lasts until the backlog is empty, so a program that is tuned has no such thread.
#include "runtime/core/backlog.h"

#include "runtime/core/environment.h"
#include "runtime/core/fork_gate.h"
#include "support/exit_guard.h"
#include "support/system.h"

#include <stdlib.h>

enum { MOST_DEFERRED = 4096 }; // several times what the driver queues before it too holds the caller

// Deferred work makes public calls of its own.
static _Thread_local bool runs_deferred;

void backlog_start(Backlog *backlog, bool holds_forks) {
    *backlog = (Backlog){.holds_forks = holds_forks,
                         .owner = thread_identify(),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .progress = PTHREAD_COND_INITIALIZER,
                         .awaited = backlog,
                         .last = &backlog->first,
                         .adder = thread_identify()};
}

static void feeder_reap(Backlog *backlog) {
    if (backlog->has_feeder) pthread_join(backlog->feeder, NULL);
    backlog->has_feeder = false;
    arena_free(&backlog->arena);
}

void backlog_stop(Backlog *backlog) {
    feeder_reap(backlog);
    pthread_cond_destroy(&backlog->progress);
    pthread_mutex_destroy(&backlog->lock);
}

bool backlog_is_open(const Backlog *backlog) { return !runs_deferred && backlog->owner == thread_identify(); }

bool backlog_is_ahead(const Backlog *backlog) {
    return backlog->fed != backlog->added && backlog_is_open(backlog);
}

bool backlog_hides_waits(const Backlog *backlog) { return runs_deferred && !backlog->waiters; }

bool backlog_is_hurried(const Backlog *backlog, const kcc_stream *stream) {
    if (!runs_deferred) return false;
    if (exit_guard_is_closing() || (backlog->holds_forks && fork_gate_is_closing())) return true;
    const void *awaited = backlog->awaited;
    return awaited != backlog && awaited != stream;
}

// Gives up the lock meanwhile. The work's faults belong to the thread that added it.
static void first_run(Backlog *backlog) {
    Deferred *deferred = backlog->first;
    if (!(backlog->first = deferred->next)) backlog->last = &backlog->first;
    pthread_mutex_unlock(&backlog->lock);
    char *own = error_set_aside();
    uint32_t self = thread_exchange_identity(backlog->adder);
    runs_deferred = true;
    if (backlog->holds_forks) fork_gate_enter();
    deferred->run(deferred);
    if (backlog->holds_forks) fork_gate_leave();
    runs_deferred = false;
    thread_exchange_identity(self);
    free(deferred);
    error_put_back(own);
    pthread_mutex_lock(&backlog->lock);
    backlog->fed++;
}

static void feeding_end(Backlog *backlog) {
    backlog->is_feeding = false;
    pthread_cond_broadcast(&backlog->progress);
}

// What it leaves when the process exits is run by any exit handler that asks for it.
static void *feeder_run(void *context) {
    Backlog *backlog = context;
    environment_adopt(backlog->environment);
    pthread_mutex_lock(&backlog->lock);
    while (backlog->first && exit_guard_enter()) {
        first_run(backlog);
        exit_guard_leave();
        pthread_cond_broadcast(&backlog->progress);
    }
    feeding_end(backlog);
    pthread_mutex_unlock(&backlog->lock);
    return NULL;
}

static void progress_await(Backlog *backlog, uint64_t number, const void *awaited) {
    backlog->awaited = backlog->waiters++ ? NULL : awaited;
    while (backlog->fed < number && backlog->fed < backlog->added) {
        if (backlog->is_feeding) {
            pthread_cond_wait(&backlog->progress, &backlog->lock);
            continue;
        }
        backlog->is_feeding = true;
        first_run(backlog);
        feeding_end(backlog);
    }
    if (!--backlog->waiters) backlog->awaited = backlog;
}

static void environment_take(void *context) {
    Backlog *backlog = context;
    backlog->environment = environment_copy(&backlog->arena);
}

static bool feeder_start(Backlog *backlog) {
    if (backlog->is_feeding) return true;
    feeder_reap(backlog);
    backlog->has_feeder =
        arena_try(environment_take, backlog) && system_start_thread(&backlog->feeder, feeder_run, backlog);
    return backlog->is_feeding = backlog->has_feeder;
}

uint64_t backlog_add(Backlog *backlog, Deferred *deferred) {
    pthread_mutex_lock(&backlog->lock);
    if (backlog->added > MOST_DEFERRED) progress_await(backlog, backlog->added - MOST_DEFERRED, backlog);
    uint64_t number = 0;
    if (backlog_is_open(backlog) && feeder_start(backlog)) {
        deferred->next = NULL;
        *backlog->last = deferred;
        backlog->last = &deferred->next;
        backlog->is_unjoined = true;
        number = ++backlog->added;
    }
    pthread_mutex_unlock(&backlog->lock);
    if (!number) free(deferred);
    return number;
}

void backlog_await(Backlog *backlog, uint64_t number, const void *awaited) {
    if (runs_deferred || backlog_is_joined(backlog)) return;
    pthread_mutex_lock(&backlog->lock);
    if (backlog->owner != thread_identify()) backlog->owner = NO_THREAD;
    progress_await(backlog, number, awaited);
    backlog->is_unjoined = backlog->fed < backlog->added;
    pthread_mutex_unlock(&backlog->lock);
}

bool backlog_poll(Backlog *backlog, uint64_t number) {
    if (backlog->fed < number && exit_guard_is_closing()) backlog_await(backlog, number, NULL);
    return backlog->fed >= number;
}

void backlog_close(Backlog *backlog) {
    pthread_mutex_lock(&backlog->lock);
    backlog->owner = NO_THREAD;
    pthread_mutex_unlock(&backlog->lock);
    backlog_await(backlog, BACKLOG_ALL, NULL);
}
