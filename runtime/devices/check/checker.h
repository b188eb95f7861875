// What the files of the watcher share. Time is one counter for the launch, which advances whenever threads
// synchronize. An access is recorded with its time, and each kind of synchronization keeps the time before
// which it has ordered accesses.
#pragma once

#include "runtime/devices/check/check.h"
#include "support/arena.h"

enum { CHECK_MAX_FINDINGS = 16, CHECK_RECENT_PAGES = 251 }; // a prime, for rows of any length

typedef struct Page Page;
typedef struct Read Read;
typedef struct SpareStripes SpareStripes;

typedef uint32_t Time;

// A sparse table of pointers, by a key of RADIX_LEVELS * RADIX_BITS bits.
enum { RADIX_BITS = 9, RADIX_LEVELS = 4 };
typedef struct Radix {
    void *root;
} Radix;

// A thread at a place in the source.
typedef struct Actor {
    const ProbeSite *site;
    uint32_t block, thread; // each counted with x innermost
} Actor;

typedef enum Mistake {
    MISTAKE_BOUNDS,
    MISTAKE_ALIGNMENT,
    MISTAKE_UNWRITTEN,
    MISTAKE_RACE,
    MISTAKE_BARRIER,
    MISTAKE_WARP,
    MISTAKE_DEADLOCK,
    MISTAKE_OVERFLOW,
    MISTAKE_SHIFT,
    MISTAKE_DIVISION,
} Mistake;

// The first mistake of one kind on one line, or between two, and how often it was made.
typedef struct Finding {
    Mistake mistake;
    Actor actor, other; // `what_other` is NULL if one thread is enough to tell it
    uint64_t count;
    char what[160];
    const char *what_other;
    const ProbeSite *use; // of an unwritten value
} Finding;

// What a site last learned about the origin of its pointers.
typedef struct SiteState {
    const ProbeSite *site;
    uintptr_t origin;
    const CheckObject *object; // NULL if it lies in none
} SiteState;

// The times before which a block's accesses were released by a fence: all of them, and each thread's own.
typedef struct Released {
    Time all, of[];
} Released;

typedef struct ObjectLink {
    CheckObject object;
    struct ObjectLink *next;
} ObjectLink;

// The search for a deadlock.
typedef struct Vigil {
    uint64_t *seen; // a hash set of what each thread has read, and of its state in each turn of a loop
    size_t count, capacity;
    bool is_kept, has_news;
    bool is_stuck; // and so not counted as busy
    bool is_deadlocked;
    int64_t alone_since; // when nobody else was left to end the wait, or 0
} Vigil;

struct Checker {
    Arena arena;
    CheckLaunch launch;
    CpuHooks hooks;
    uint32_t thread_count, grid_barriers;
    Time now, grid_barrier_time;
    CheckBlock *blocks;
    uint32_t *grid_arrivals;    // by block: at how many grid barriers its first thread has waited
    Actor grid_waiter, quitter; // the first at the coming grid barrier, and the first to run on to the end
    Vigil vigil;
    SiteState *sites; // by id
    uint32_t site_capacity;
    ObjectLink *objects;
    uint64_t *read_only_bytes;
    Radix pages, released; // by address, and by block
    Page *last_page, *recent_pages[CHECK_RECENT_PAGES];
    SpareStripes *spare_stripes;
    bool has_stopped_thread; // so what other threads miss from now on is no mistake of theirs
    bool is_exhausted;
    uint32_t finding_count;
    bool has_more_findings;
    Finding findings[CHECK_MAX_FINDINGS];
};

typedef enum Activity { THREAD_RUNNING, THREAD_AT_BARRIER, THREAD_AT_WARP_OP, THREAD_ENDED } Activity;

typedef struct CheckThread {
    Activity activity;
    const ProbeSite *site;   // where it waits or ended
    const ProbeSite *loop;   // in which it is stuck
    uint32_t warp_op, mask;  // that it waits with
    uint32_t source;         // the lane that its shuffle reads
    uint64_t sent, received; // the shadows of that shuffle
    Time acquired;           // it has seen what was released up to this time
} CheckThread;

typedef struct WarpTimes {
    Time of[CPU_WARP_SIZE];
} WarpTimes;

typedef struct Backlog {
    uint64_t *written; // a bit for each byte of shared memory
    Read *reads;
    uint32_t count, capacity;
    bool is_closed; // until the next barrier
} Backlog;

struct CheckBlock {
    Checker *checker;
    CheckBlock *next;
    uint32_t number, grid_barriers;
    uintptr_t shared;
    Time barrier_time, acquired, latest_acquired; // by all its threads, and by any
    CheckThread *threads;
    // The threads that wait at the barrier that one came to first. In `threads` they are still running.
    const ProbeSite *barrier;
    uint32_t gathered[CPU_MAX_BLOCK_THREADS / CPU_WARP_SIZE + 1];
    bool has_strays; // some thread has been in another state than those two
    Backlog backlog;
    uint64_t answers[CPU_WARP_SIZE];
    bool has_shadows;      // in its shared memory
    WarpTimes *warp_times; // by thread: before when sync_warp has ordered each lane of its warp ahead of it
    Released *released_within; // by fences whose scope is the block
    bool has_released_within;
};

// An access by the threads first_thread + i, where i is a bit of `lanes`. There is at least one.
typedef struct Access {
    const ProbeSite *site;
    uint32_t first_thread, lanes;
    const uint64_t *addresses; // by lane; with a stride, the first is enough
    int64_t stride;
    Time time;
    bool is_shared;
} Access;

static inline uintptr_t access_address(const Access *access, uint32_t lane) {
    return access->stride == PROBE_SCATTERED ? access->addresses[lane]
                                             : access->addresses[0] + access->stride * lane;
}

static inline bool access_is_atomic(const Access *access) {
    uint32_t flags = access->site->flags;
    return flags & PROBE_ATOMIC && !(access->is_shared && flags & PROBE_PLAIN_IF_SHARED);
}

static inline uint32_t lanes_last(uint32_t lanes) { return 31 - __builtin_clz(lanes); }

// checker.c
// Makes the running threads leave the kernel, and spoils a trial.
void checker_stop(Checker *checker);
// Zeroed memory that lasts as long as the checker, or NULL, which ends the watch.
void *checker_allocate(Checker *checker, size_t size);
// The entry for `key`, or NULL if it is absent and either `adds` is false or memory ran out.
void **radix_find(Checker *checker, Radix *radix, uint64_t key, bool adds);

// report.c
// Counts a mistake. Returns its finding to be described if it is the first of its kind there, and else NULL.
Finding *finding_add(Checker *checker, Mistake mistake, Actor actor, Actor other);
void finding_describe(Finding *finding, const char *other, const char *format, ...) PRINTF_LIKE(3, 4);

// access.c
// Returns false if the threads must leave the kernel instead.
bool access_watch(CheckBlock *block, Access *access, uintptr_t origin, uint64_t size);
const CheckObject *object_find(Checker *checker, uintptr_t address);
bool address_is_private(Checker *checker, uintptr_t address);
const CheckObject *object_add(Checker *checker, CheckObject object);

// shadow.c
void shadow_access(CheckBlock *block, const Access *access);

// races.c
void race_visit(CheckBlock *block, const Access *access, uint32_t lane);
// Of private memory, which only an argument starts with written.
void race_announce(Checker *checker, const ProbeSite *site, uintptr_t address);

// unwritten.c
// Answers the lanes that read shared memory that holds nothing written.
void unwritten_find_shared(CheckBlock *block, const Access *access);
// Answers a lane whose read has been found to be of such memory.
void unwritten_answer(CheckBlock *block, const Access *access, uint32_t lane);
// These two take the events PROBE_UNSET and PROBE_USE.
void unwritten_store(CheckBlock *block, Actor actor, uintptr_t address, uint64_t shadow,
                     bool has_written_members);
void unwritten_use(Checker *checker, Actor actor, uint64_t shadow);
// Drops the shadows of what was stored there.
void unwritten_forget(Checker *checker, uintptr_t address, size_t size);

// order.c
Time time_advance(Checker *checker);
// Whether synchronization puts what `earlier` did at `time` before what `thread` does now.
bool order_holds(const CheckBlock *block, uint32_t thread, Actor earlier, Time time, bool was_atomic);
void order_release(CheckBlock *block, uint32_t thread, bool within_block);
void order_join_block(CheckBlock *block);
void order_join_grid(CheckBlock *block);
void order_join_warp(CheckBlock *block, uint32_t warp_start, uint32_t mask);

// barriers.c
void activity_set(CheckBlock *block, Actor actor, Activity activity);
void barrier_reached(CheckBlock *block, const ProbeSite *site, uint32_t first, uint32_t lanes);
void barrier_passed(CheckBlock *block, uint32_t passer);
uint64_t warp_watch(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument);

// waits.c. The first two are for a vigil that is kept.
void vigil_read(CheckBlock *block, const Access *access);
void vigil_turn(CheckBlock *block, Actor actor, uint64_t state);
// Notes that the launch has got somewhere.
void vigil_stir(Checker *checker);

static inline uint32_t thread_number(const CpuThread *thread) {
    return thread->thread[0] +
           thread->block_size[0] * (thread->thread[1] + thread->block_size[1] * thread->thread[2]);
}
