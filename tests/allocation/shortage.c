// Chooses the allocation to fail. A call stack is looked at only past the last victim, so a whole sweep
// unwinds each allocation once.
#include "tests/allocation/shortage.h"

#include "compiler/libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

// Frames are compared from the wrapper's caller on. The first are often an arena's.
enum { COMPARED_FRAMES = 6, PRINTED_FRAMES = 24, MOST_STACKS = 1 << 16 };

atomic_long holdings[HELD_KINDS];
_Thread_local long locks_held_here;

static struct {
    pthread_mutex_t lock;
    Shortage plan;
    bool is_on, hit_loader;
    long count, victim;
    void *frames[PRINTED_FRAMES];
    int frame_count;
    uint64_t stacks[MOST_STACKS]; // a set of hashes
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

void shortage_begin(Shortage shortage) {
    pthread_mutex_lock(&state.lock);
    state.plan = shortage;
    state.is_on = true;
    state.hit_loader = false;
    state.count = state.victim = 0;
    pthread_mutex_unlock(&state.lock);
}

void shortage_end(void) {
    pthread_mutex_lock(&state.lock);
    state.is_on = false;
    pthread_mutex_unlock(&state.lock);
}

long shortage_victim(void) { return state.victim; }
bool shortage_hit_loader(void) { return state.hit_loader; }

void shortage_print_stack(void) {
    if (state.victim) backtrace_symbols_fd(state.frames, state.frame_count, STDERR_FILENO);
}

static bool hash_is_new(uint64_t hash) {
    size_t index = hash % MOST_STACKS;
    while (state.stacks[index] && state.stacks[index] != hash) index = (index + 1) % MOST_STACKS;
    bool is_new = !state.stacks[index];
    state.stacks[index] = hash;
    return is_new;
}

static bool is_in_compiler(const void *address) {
    Dl_info info;
    return dladdr(address, &info) && strstr(info.dli_fname, LIBRARY_COMPILER);
}

static bool allocation_is_worth_failing(const void *caller) {
    if (state.plan.skims_compiler && is_in_compiler(caller)) return hash_is_new(2 * state.plan.sort + 1);
    state.frame_count = backtrace(state.frames, PRINTED_FRAMES);
    uint64_t hash = state.plan.sort;
    int first = 0;
    while (first < state.frame_count && state.frames[first] != caller) first++;
    for (int i = first; i < state.frame_count && i < first + COMPARED_FRAMES; i++)
        hash = (hash ^ hash >> 32 ^ (uintptr_t)state.frames[i]) * 0x9e3779b97f4a7c15;
    return state.plan.coverage == COVER_EVERY || hash_is_new(hash >> 8 | UINT64_C(1) << 63);
}

bool shortage_strikes(const void *caller, bool is_loading) {
    pthread_mutex_lock(&state.lock);
    bool strikes = state.is_on && ++state.count > state.plan.after &&
                   (state.victim ? state.plan.lasts : allocation_is_worth_failing(caller));
    if (strikes && !state.victim) state.victim = state.count;
    state.hit_loader |= strikes && is_loading;
    pthread_mutex_unlock(&state.lock);
    if (strikes) errno = ENOMEM;
    return strikes;
}
