// Calls that have returned before their work was queued. The tuner makes launches wait for the device, so
// that they can still change variant, and a feeder thread does that waiting in the program's place.
//
// To the program this is only a slower device, since every call that could tell first joins the backlog. A
// join hurries the feeder, unless the call is about to wait for the same stream.
// Joins nest within calls that hold locks, which is safe as long as no other thread can add work meanwhile.
// So only the thread that opened the device adds any, and only until another thread uses the device.
#pragma once

#include "runtime/core/error.h"
#include "runtime/fault/fault.h"
#include "support/arena.h"

#include <pthread.h>
#include <stdatomic.h>

// The first member of a block from malloc, which is freed once it has run. It fails by posting a fault.
typedef struct Deferred {
    void (*run)(const struct Deferred *deferred);
    struct Deferred *next;
} Deferred;

typedef struct Backlog {
    bool holds_forks;                // while work runs, since it may enter LLVM (fork_gate.h)
    atomic_uint owner;               // the thread that may add work; NO_THREAD once none may
    atomic_bool is_unjoined;         // work has been added since the last join
    atomic_uint_fast64_t added, fed; // counts
    atomic_uint waiters;
    _Atomic(const void *) awaited; // what they will wait for next; see backlog_await

    pthread_mutex_t lock; // guards what follows, and changes to the above
    pthread_cond_t progress;
    Deferred *first, **last;
    uint32_t adder;
    bool is_feeding, has_feeder;
    pthread_t feeder;
    Arena arena; // the feeder's
    char **environment;
} Backlog;

void backlog_start(Backlog *backlog, bool holds_forks);
void backlog_stop(Backlog *backlog); // once it is joined

// Whether a join would do nothing.
static inline bool backlog_is_joined(const Backlog *backlog) {
    uint32_t owner = backlog->owner;
    return !backlog->is_unjoined && (owner == NO_THREAD || owner == thread_identify());
}

// Whether this thread may add work, and whether its work would now have to go behind some.
bool backlog_is_open(const Backlog *backlog);
bool backlog_is_ahead(const Backlog *backlog);

// Whether this thread is a feeder that the program is not waiting for.
bool backlog_hides_waits(const Backlog *backlog);

// Whether this thread runs deferred work, and should not wait for the stream.
bool backlog_is_hurried(const Backlog *backlog, const kcc_stream *stream);

// Takes over `deferred`, and returns its number, counted from one. If it returns zero the caller must join,
// and do the work itself.
uint64_t backlog_add(Backlog *backlog, Deferred *deferred);

#define BACKLOG_ALL UINT64_MAX

// Waits until the work with this number has run. To join is to wait for BACKLOG_ALL. `awaited` is the stream
// that the caller will then wait for, or the backlog itself for all streams, or NULL.
void backlog_await(Backlog *backlog, uint64_t number, const void *awaited);

// Whether it has run. That takes no wait, unless the process is exiting.
bool backlog_poll(Backlog *backlog, uint64_t number);

// Joins, and lets no more work be added.
void backlog_close(Backlog *backlog);
