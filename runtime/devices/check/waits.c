// Deadlocks. Once the scheduler finds a launch stalled, a vigil is kept for news: a value that a thread has
// not read there before, or a turn of a loop in a state that it has not been in. Without news the threads go
// in circles, and only someone outside the launch can end that. Nobody will if the memory is the device's
// own, no other launch is getting anywhere, and the program itself has long been waiting for the device.
#include "runtime/devices/check/checker.h"
#include "support/system.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LEAST_CAPACITY = 1 << 16, CAPACITY_PER_THREAD = 32 };
static const int64_t grace_nanoseconds = 3000000000;

void vigil_stir(Checker *checker) {
    Vigil *vigil = &checker->vigil;
    if (vigil->is_stuck) checker->launch.company->busy_launches++;
    vigil->is_stuck = false;
    vigil->has_news = true;
    vigil->alone_since = 0;
}

// A launch that fills the set is plainly at work, and is left alone until it next stalls.
static void vigil_note(Checker *checker, Actor actor, uint64_t detail) {
    Vigil *vigil = &checker->vigil;
    uint64_t words[] = {actor.site->id, actor.block, actor.thread, detail},
             key = XXH3_64bits(words, sizeof words) | 1;
    size_t slot = key % vigil->capacity;
    while (vigil->seen[slot] && vigil->seen[slot] != key) slot = (slot + 1) % vigil->capacity;
    if (vigil->seen[slot] || !vigil->is_kept) return;
    vigil->seen[slot] = key;
    vigil->is_kept = ++vigil->count < vigil->capacity / 2;
    vigil_stir(checker);
}

static bool is_hosts(const CheckBlock *block, uintptr_t address) {
    Checker *checker = block->checker;
    if (address - block->shared < checker->launch.shared_bytes || address_is_private(checker, address))
        return false;
    const CheckObject *object = object_find(checker, address);
    return !object || object->is_hosts;
}

void vigil_read(CheckBlock *block, const Access *access) {
    const ProbeSite *site = access->site;
    if (site->kind != PROBE_READ && !(site->flags & PROBE_ACQUIRES)) return;
    each_lane (lane, access->lanes) {
        uintptr_t address = access_address(access, lane);
        const void *bytes = (const void *)address; // NOLINT(performance-no-int-to-ptr): the kernel's pointer
        if (is_hosts(block, address))
            vigil_stir(block->checker);
        else
            vigil_note(block->checker, (Actor){site, block->number, access->first_thread + lane},
                       XXH3_64bits_withSeed(bytes, site->size, address));
    }
}

void vigil_turn(CheckBlock *block, Actor actor, uint64_t state) {
    block->threads[actor.thread].loop = actor.site;
    if (actor.site->flags & PROBE_RESTLESS)
        vigil_stir(block->checker);
    else
        vigil_note(block->checker, actor, state);
}

static void vigil_start(Checker *checker) {
    Vigil *vigil = &checker->vigil;
    size_t capacity = LEAST_CAPACITY;
    for (const CheckBlock *block = checker->blocks; block; block = block->next)
        capacity += (size_t)CAPACITY_PER_THREAD * checker->thread_count;
    if (vigil->seen) {
        memset(vigil->seen, 0, vigil->capacity * sizeof *vigil->seen);
    } else {
        vigil->seen = checker_allocate(checker, capacity * sizeof *vigil->seen);
        vigil->capacity = capacity;
    }
    vigil->count = 0;
    vigil->is_kept = vigil->seen;
}

static void stuck_declare(Checker *checker) {
    checker->vigil.is_stuck = true;
    checker->launch.company->busy_launches--;
    for (CheckBlock *block = checker->blocks; block; block = block->next)
        for (uint32_t thread = 0; thread < checker->thread_count; thread++)
            block->threads[thread].loop = NULL;
}

static bool launch_is_forsaken(Checker *checker) {
    Vigil *vigil = &checker->vigil;
    const CheckCompany *company = checker->launch.company;
    int64_t now = system_nanoseconds();
    if (company->busy_launches || !company->waiting_threads)
        vigil->alone_since = 0;
    else if (!vigil->alone_since)
        vigil->alone_since = now;
    return vigil->alone_since && now - vigil->alone_since >= grace_nanoseconds;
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
            finding_describe(finding_add(checker, MISTAKE_DEADLOCK, actor, (Actor){0}), NULL,
                             "waits in this loop, and no thread that runs will end it%s",
                             blocks_remain ? "; the later blocks have no room to start" : "");
            checker->vigil.is_deadlocked = true;
        }
}

void checker_stall(Checker *checker, bool blocks_remain) {
    Vigil *vigil = &checker->vigil;
    if (!vigil->is_kept)
        vigil_start(checker);
    else if (!vigil->is_stuck && !vigil->has_news)
        stuck_declare(checker);
    else if (vigil->is_stuck && !vigil->is_deadlocked && launch_is_forsaken(checker))
        deadlock_report(checker, blocks_remain);
    vigil->has_news = false;
}
