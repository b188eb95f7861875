// The happens-before relation. Barriers and sync_warp are followed exactly. For fences and atomics a
// thread keeps one time in place of a vector clock: once it has used the result of any atomic, it is taken
// to have seen all that was released until then. That can miss a race, but never invents one.
#include "runtime/devices/check/read_log.h"

// If the clock saturates, all accesses count as ordered by a grid barrier, and later races go unseen.
Time time_advance(Checker *checker) {
    if (checker->now < UINT32_MAX) return ++checker->now;
    return checker->grid_barrier_time = checker->now;
}

static Time later(Time a, Time b) { return a > b ? a : b; }

static bool is_released(const Released *released, uint32_t thread, Time time) {
    return released && time < later(released->all, released->of[thread]);
}

bool order_holds(const CheckBlock *block, uint32_t thread, Actor earlier, Time time, bool was_atomic) {
    Checker *checker = block->checker;
    bool shares_block = earlier.block == block->number;
    if (time < checker->grid_barrier_time || time == UINT32_MAX) return true;
    if (shares_block && earlier.thread / CPU_WARP_SIZE == thread / CPU_WARP_SIZE &&
        time < block->warp_times[thread].of[earlier.thread % CPU_WARP_SIZE])
        return true;
    if (time > later(block->acquired, block->threads[thread].acquired)) return false;
    if (was_atomic || (shares_block && is_released(block->released_within, earlier.thread, time)))
        return true;
    void **released = radix_find(checker, &checker->released, earlier.block, false);
    return released && is_released(*released, earlier.thread, time);
}

static Released *released_find(CheckBlock *block) {
    Checker *checker = block->checker;
    void **entry = radix_find(checker, &checker->released, block->number, true);
    if (entry && !*entry)
        *entry = checker_allocate(checker, sizeof(Released) + checker->thread_count * sizeof(Time));
    return entry ? *entry : NULL;
}

// A thread releases its own accesses, and all that were ordered before them.
void order_release(CheckBlock *block, uint32_t thread, bool within_block) {
    Checker *checker = block->checker;
    Released *released = within_block ? block->released_within : released_find(block);
    if (!released) return;
    block->has_released_within |= within_block;
    released->all = block->barrier_time;
    released->of[thread] = time_advance(checker);
    uint32_t warp_start = thread - thread % CPU_WARP_SIZE;
    for (uint32_t other = warp_start; other < warp_start + CPU_WARP_SIZE && other < checker->thread_count;
         other++)
        released->of[other] = later(released->of[other], block->warp_times[thread].of[other - warp_start]);
    for (uint32_t other = 0; !within_block && block->has_released_within && other < checker->thread_count;
         other++)
        released->of[other] = later(released->of[other], block->released_within->of[other]);
}

void order_join_block(CheckBlock *block) {
    Checker *checker = block->checker;
    block->barrier_time = time_advance(checker);
    block->acquired = block->latest_acquired;
    read_log_drop(&block->read_log);
}

void order_join_grid(CheckBlock *block) { block->checker->grid_barrier_time = block->barrier_time; }

void order_join_warp(CheckBlock *block, uint32_t warp_start, uint32_t mask) {
    WarpTimes joined = {{0}};
    Time now = time_advance(block->checker), acquired = 0;
    each_lane (lane, mask) {
        for (uint32_t other = 0; other < CPU_WARP_SIZE; other++)
            joined.of[other] = later(joined.of[other], block->warp_times[warp_start + lane].of[other]);
        joined.of[lane] = now;
        acquired = later(acquired, block->threads[warp_start + lane].acquired);
    }
    each_lane (lane, mask) {
        block->warp_times[warp_start + lane] = joined;
        block->threads[warp_start + lane].acquired = acquired;
    }
}
