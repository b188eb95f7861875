// What the files of the checker share. Time is one logical clock for the launch, which advances whenever
// threads synchronize. An access is recorded with its time, and each kind of synchronization keeps the time
// before which it has ordered accesses.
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

typedef enum Violation {
    VIOLATION_BOUNDS,
    VIOLATION_ALIGNMENT,
    VIOLATION_UNINITIALIZED,
    VIOLATION_RACE,
    VIOLATION_BARRIER,
    VIOLATION_WARP,
    VIOLATION_DEADLOCK,
    VIOLATION_OVERFLOW,
    VIOLATION_SHIFT,
    VIOLATION_DIVISION,
} Violation;

// The first violation of one kind on one line, or between two, and how often it happened.
typedef struct Finding {
    Violation violation;
    Actor actor, other; // `what_other` is NULL if only one thread is involved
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

// deadlock.c
typedef struct DeadlockDetector {
    uint64_t *seen; // a hash set of what each thread has read, and of its state in each iteration
    size_t count, capacity;
    bool is_active, has_progress;
    bool is_stuck; // and so not counted as busy
    bool is_deadlocked;
    int64_t alone_since; // since when nothing outside the launch could end the wait, or 0
} DeadlockDetector;

struct Checker {
    Arena arena;
    CheckLaunch launch;
    CpuHooks hooks;
    uint32_t thread_count, grid_barriers;
    Time now, grid_barrier_time;
    CheckBlock *blocks;
    uint32_t *grid_arrivals; // by block: at how many grid barriers its first thread has waited
    Actor grid_waiter;       // the first thread at the coming grid barrier
    Actor first_ended;       // the first to run on to the kernel's end
    DeadlockDetector detector;
    SiteState *sites; // by id
    uint32_t site_capacity;
    ObjectLink *objects;
    uint64_t *read_only_bytes;
    Radix pages, released; // by address, and by block
    Page *last_page, *recent_pages[CHECK_RECENT_PAGES];
    SpareStripes *spare_stripes;
    bool has_stopped_thread; // so from now on, others are not blamed for what it left undone
    bool is_exhausted;       // memory ran out
    uint32_t finding_count;
    bool has_more_findings;
    Finding findings[CHECK_MAX_FINDINGS];
};

typedef enum ThreadStatus { THREAD_RUNNING, THREAD_AT_BARRIER, THREAD_AT_WARP_OP, THREAD_ENDED } ThreadStatus;

typedef struct CheckThread {
    ThreadStatus status;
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

typedef struct ReadLog {
    uint64_t *written; // a bit for each byte of shared memory
    Read *reads;
    uint32_t count, capacity;
    bool is_closed; // until the next barrier
} ReadLog;

struct CheckBlock {
    Checker *checker;
    CheckBlock *next;
    uint32_t number, grid_barriers;
    uintptr_t shared;
    Time barrier_time, acquired, latest_acquired; // by all its threads, and by any
    CheckThread *threads;
    // The fast path: the first barrier that a thread reached, and a bit for each thread that waits there. In
    // `threads` those still count as running.
    const ProbeSite *barrier;
    uint32_t arrived[CPU_MAX_BLOCK_THREADS / CPU_WARP_SIZE + 1];
    bool has_diverged; // some thread has left the fast path, so `threads` must be searched
    ReadLog read_log;
    uint64_t probe_results[CPU_WARP_SIZE];
    bool has_shadows;          // in its shared memory
    WarpTimes *warp_times;     // by thread: its vector clock over the lanes of its warp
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
// Makes the running threads leave the kernel, and aborts a speculative run.
void checker_stop(Checker *checker);
// Zeroed memory that lasts as long as the checker, or NULL, after which the launch is stopped.
void *checker_allocate(Checker *checker, size_t size);
// The entry for `key`, or NULL if it is absent and either `adds` is false or memory ran out.
void **radix_find(Checker *checker, Radix *radix, uint64_t key, bool adds);

// report.c
// Counts a violation. Returns its finding to be described if it is the first of its kind there, and else
// NULL.
Finding *finding_add(Checker *checker, Violation violation, Actor actor, Actor other);
void finding_describe(Finding *finding, const char *other, const char *format, ...) PRINTF_LIKE(3, 4);

// access.c
// Returns false if the threads must leave the kernel instead.
bool access_check(CheckBlock *block, Access *access, uintptr_t origin, uint64_t size);
const CheckObject *object_find(Checker *checker, uintptr_t address);
bool address_is_private(Checker *checker, uintptr_t address);
const CheckObject *object_add(Checker *checker, CheckObject object);

// races_fast.c
void race_visit_gang(CheckBlock *block, const Access *access);

// races.c
void race_visit(CheckBlock *block, const Access *access, uint32_t lane);
// Registers private memory. Only an argument starts out initialized.
void private_register(Checker *checker, const ProbeSite *site, uintptr_t address);

// uninitialized.c

// Gives a shadow to each lane that reads shared memory that was never written.
void uninitialized_find_shared(CheckBlock *block, const Access *access);

// Gives a shadow to a lane whose read is known to be of uninitialized memory.
void uninitialized_read(CheckBlock *block, const Access *access, uint32_t lane);

// These two handle PROBE_POISON and PROBE_USE.
void uninitialized_store(CheckBlock *block, Actor actor, uintptr_t address, uint64_t shadow,
                         bool has_written_members);
void uninitialized_use(Checker *checker, Actor actor, uint64_t shadow);
// Drops the shadows of what was stored there.
void uninitialized_forget(Checker *checker, uintptr_t address, size_t size);

// happens_before.c
Time time_advance(Checker *checker);
// Whether synchronization puts what `earlier` did at `time` before what `thread` does now.
bool order_holds(const CheckBlock *block, uint32_t thread, Actor earlier, Time time, bool was_atomic);
void order_release(CheckBlock *block, uint32_t thread, bool within_block);
void order_join_block(CheckBlock *block);
void order_join_grid(CheckBlock *block);
void order_join_warp(CheckBlock *block, uint32_t warp_start, uint32_t mask);

// barriers.c
void status_set(CheckBlock *block, Actor actor, ThreadStatus status);
void barrier_reached(CheckBlock *block, const ProbeSite *site, uint32_t first, uint32_t lanes);
void barrier_passed(CheckBlock *block, uint32_t thread);
uint64_t warp_op_check(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument);

// deadlock.c. The first two are called only while the detector is active.
void deadlock_note_read(CheckBlock *block, const Access *access);
void deadlock_note_iteration(CheckBlock *block, Actor actor, uint64_t state);
void deadlock_note_progress(Checker *checker);
