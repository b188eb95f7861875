// Deadlock detection. Once the scheduler finds a launch stalled, the detector looks for progress: a value
// that a thread has not read there before, or a loop iteration in a new state. Without any, the threads are
// in a cycle that only something outside the launch can end. Nothing will if the memory is the device's own,
// no other launch makes progress, and the program itself has long been waiting for the device.
#include "runtime/devices/check/checker.h"
#include "support/system.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LEAST_CAPACITY = 1 << 16, CAPACITY_PER_THREAD = 32 };
static const int64_t grace_nanoseconds = 3000000000;

void deadlock_note_progress(Checker *checker) {
    DeadlockDetector *detector = &checker->detector;
    if (detector->is_stuck) checker->launch.activity->busy_launches++;
    detector->is_stuck = false;
    detector->has_progress = true;
    detector->alone_since = 0;
}

// A launch that fills the set is plainly at work, and is left alone until it next stalls.
static void state_note(Checker *checker, Actor actor, uint64_t detail) {
    DeadlockDetector *detector = &checker->detector;
    uint64_t words[] = {actor.site->id, actor.block, actor.thread, detail},
             key = XXH3_64bits(words, sizeof words) | 1;
    size_t slot = key % detector->capacity;
    while (detector->seen[slot] && detector->seen[slot] != key) slot = (slot + 1) % detector->capacity;
    if (detector->seen[slot] || !detector->is_active) return;
    detector->seen[slot] = key;
    detector->is_active = ++detector->count < detector->capacity / 2;
    deadlock_note_progress(checker);
}

static bool is_host_memory(const CheckBlock *block, uintptr_t address) {
    Checker *checker = block->checker;
    if (address - block->shared < checker->launch.shared_bytes || address_is_private(checker, address))
        return false;
    const CheckObject *object = object_find(checker, address);
    return !object || object->is_host_memory;
}

void deadlock_note_read(CheckBlock *block, const Access *access) {
    const ProbeSite *site = access->site;
    if (site->kind != PROBE_READ && !(site->flags & PROBE_ACQUIRES)) return;
    each_lane (lane, access->lanes) {
        uintptr_t address = access_address(access, lane);
        const void *bytes = (const void *)address; // NOLINT(performance-no-int-to-ptr): the kernel's pointer
        if (is_host_memory(block, address))
            deadlock_note_progress(block->checker);
        else
            state_note(block->checker, (Actor){site, block->number, access->first_thread + lane},
                       XXH3_64bits_withSeed(bytes, site->size, address));
    }
}

void deadlock_note_iteration(CheckBlock *block, Actor actor, uint64_t state) {
    block->threads[actor.thread].loop = actor.site;
    if (actor.site->flags & PROBE_HIDDEN_STATE)
        deadlock_note_progress(block->checker);
    else
        state_note(block->checker, actor, state);
}

static void detector_start(Checker *checker) {
    DeadlockDetector *detector = &checker->detector;
    size_t capacity = LEAST_CAPACITY;
    for (const CheckBlock *block = checker->blocks; block; block = block->next)
        capacity += (size_t)CAPACITY_PER_THREAD * checker->thread_count;
    if (detector->seen) {
        memset(detector->seen, 0, detector->capacity * sizeof *detector->seen);
    } else {
        detector->seen = checker_allocate(checker, capacity * sizeof *detector->seen);
        detector->capacity = capacity;
    }
    detector->count = 0;
    detector->is_active = detector->seen;
}

static void stuck_declare(Checker *checker) {
    checker->detector.is_stuck = true;
    checker->launch.activity->busy_launches--;
    for (CheckBlock *block = checker->blocks; block; block = block->next)
        for (uint32_t thread = 0; thread < checker->thread_count; thread++)
            block->threads[thread].loop = NULL;
}

static bool launch_is_alone(Checker *checker) {
    DeadlockDetector *detector = &checker->detector;
    const DeviceActivity *activity = checker->launch.activity;
    int64_t now = system_nanoseconds();
    if (activity->busy_launches || !activity->waiting_threads)
        detector->alone_since = 0;
    else if (!detector->alone_since)
        detector->alone_since = now;
    return detector->alone_since && now - detector->alone_since >= grace_nanoseconds;
}

// The list starts with the latest block, and a report should name the earliest.
static void deadlock_report(Checker *checker, bool blocks_remain) {
    CheckBlock *earliest = NULL;
    for (CheckBlock *block = checker->blocks, *next; block; earliest = block, block = next) {
        next = block->next;
        block->next = earliest;
    }
    for (const CheckBlock *block = checker->blocks = earliest; block; block = block->next)
        for (uint32_t thread = 0; thread < checker->thread_count; thread++) {
            Actor actor = {block->threads[thread].loop, block->number, thread};
            if (!actor.site) continue;
            finding_describe(finding_add(checker, VIOLATION_DEADLOCK, actor, (Actor){0}), NULL,
                             "waits in this loop, and no thread that runs will end it%s",
                             blocks_remain ? "; the later blocks have no room to start" : "");
            checker->detector.is_deadlocked = true;
        }
}

void checker_stall(Checker *checker, bool blocks_remain) {
    DeadlockDetector *detector = &checker->detector;
    if (!detector->is_active)
        detector_start(checker);
    else if (!detector->is_stuck && !detector->has_progress)
        stuck_declare(checker);
    else if (detector->is_stuck && !detector->is_deadlocked && launch_is_alone(checker))
        deadlock_report(checker, blocks_remain);
    detector->has_progress = false;
}
