// What kernels on the cpu call to reach other threads and the host: barriers, warp operations, clocks and
// faults.
#include "codegen/cpu/jit/jit.h"
#include "codegen/cpu/jit/library.h"
#include "image/cpu.h"
#include "image/fault.h"
#include "support/system.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { LAST_LANE = CPU_WARP_SIZE - 1 };

static void sync_threads(CpuThread *fiber) { fiber->hooks->barrier(fiber, CPU_BARRIER_COUNT, 0); }
static void sync_grid(CpuThread *fiber) { fiber->hooks->barrier(fiber, CPU_BARRIER_GRID, 0); }
static uint32_t sync_count(CpuThread *fiber, uint32_t holds) {
    return fiber->hooks->barrier(fiber, CPU_BARRIER_COUNT, holds);
}
static uint32_t sync_and(CpuThread *fiber, uint32_t holds) {
    return fiber->hooks->barrier(fiber, CPU_BARRIER_AND, holds) != 0;
}
static uint32_t sync_or(CpuThread *fiber, uint32_t holds) {
    return fiber->hooks->barrier(fiber, CPU_BARRIER_OR, holds) != 0;
}

static uint32_t warp(CpuThread *fiber, CpuWarpOp op, uint32_t mask, uint64_t value, uint32_t argument) {
    return (uint32_t)fiber->hooks->warp(fiber, op, mask, value, argument);
}

static void sync_warp(CpuThread *fiber, uint32_t mask) { warp(fiber, CPU_WARP_SYNC, mask, 0, 0); }
static uint32_t ballot(CpuThread *fiber, uint32_t mask, uint32_t holds) {
    return warp(fiber, CPU_WARP_BALLOT, mask, holds, 0);
}
static uint32_t vote_any(CpuThread *fiber, uint32_t mask, uint32_t holds) {
    return ballot(fiber, mask, holds) != 0;
}
static uint32_t vote_all(CpuThread *fiber, uint32_t mask, uint32_t holds) {
    return ballot(fiber, mask, !holds) == 0;
}
static uint32_t match64(CpuThread *fiber, uint32_t mask, uint64_t value) {
    return warp(fiber, CPU_WARP_MATCH, mask, value, 0);
}
static uint32_t match32(CpuThread *fiber, uint32_t mask, uint32_t value) {
    return match64(fiber, mask, value);
}
static uint32_t active_mask(CpuThread *fiber, uint32_t site) {
    return warp(fiber, CPU_WARP_ACTIVE_MASK, UINT32_MAX, 0, site);
}

// A lane, and the first and last of its segment, as PTX's shfl defines them.
typedef struct Segment {
    int lane, first, last;
} Segment;

static Segment segment_find(const CpuThread *fiber, uint32_t width) {
    int lane = (int)(thread_number(fiber) % CPU_WARP_SIZE);
    int outer = (int)((CPU_WARP_SIZE - width) % CPU_WARP_SIZE);
    return (Segment){lane, lane & outer, lane | (LAST_LANE & ~outer)};
}

static uint32_t shuffle_index(CpuThread *fiber, uint32_t mask, uint32_t value, int lane, uint32_t width) {
    Segment segment = segment_find(fiber, width);
    return warp(fiber, CPU_WARP_SHUFFLE, mask, value,
                segment.first | (lane & (segment.last - segment.first)));
}

static uint32_t shuffle_up(CpuThread *fiber, uint32_t mask, uint32_t value, int distance, uint32_t width) {
    Segment segment = segment_find(fiber, width);
    int source = segment.lane - (distance & LAST_LANE);
    return warp(fiber, CPU_WARP_SHUFFLE, mask, value, source >= segment.first ? source : segment.lane);
}

static uint32_t shuffle_down(CpuThread *fiber, uint32_t mask, uint32_t value, int distance, uint32_t width) {
    Segment segment = segment_find(fiber, width);
    int source = segment.lane + (distance & LAST_LANE);
    return warp(fiber, CPU_WARP_SHUFFLE, mask, value, source <= segment.last ? source : segment.lane);
}

static uint32_t shuffle_xor(CpuThread *fiber, uint32_t mask, uint32_t value, int bits, uint32_t width) {
    Segment segment = segment_find(fiber, width);
    int source = segment.lane ^ (bits & LAST_LANE);
    return warp(fiber, CPU_WARP_SHUFFLE, mask, value, source <= segment.last ? source : segment.lane);
}

// Also serves for sleeping, which a GPU too may cut to nothing: a sleeping core would stall the whole block.
static void yield(CpuThread *fiber) {
    if (fiber) fiber->hooks->yield(fiber);
}

static void *reserve(CpuThread *thread, uint64_t size) { return thread->hooks->reserve(thread, size); }

static uint32_t probe(CpuThread *thread, const ProbeSite *site, uint32_t lanes, const uint64_t *values,
                      uint64_t first, uint64_t second, int64_t stride) {
    return thread->hooks->probe(thread, site, lanes, values, first, second, stride);
}

static uint32_t poll_fault(CpuThread *fiber, const ImageFaultChannel *channel) {
    yield(fiber);
    return __atomic_load_n(channel->claim, __ATOMIC_RELAXED);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the store writes it
static void report(const ImageFaultChannel *channel, const ImageFault *fault, uint32_t *abort_flag) {
    if (abort_flag) {
        __atomic_store_n(abort_flag, 1, __ATOMIC_RELAXED);
        return;
    }
    uint32_t unclaimed = 0;
    if (!__atomic_compare_exchange_n(channel->claim, &unclaimed, 1, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return;
    memcpy(channel->record, fault, offsetof(ImageFault, ready));
    channel->record->module = channel->module;
    channel->record->ready = 1;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the exchange writes it
static uint32_t count_wrapping(uint32_t *counter, uint32_t limit, bool upward) {
    uint32_t old = __atomic_load_n(counter, __ATOMIC_RELAXED), next;
    do next = upward ? (old >= limit ? 0 : old + 1) : (old == 0 || old > limit ? limit : old - 1);
    while (!__atomic_compare_exchange_n(counter, &old, next, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    return old;
}

static uint32_t increment(uint32_t *counter, uint32_t limit) { return count_wrapping(counter, limit, true); }
static uint32_t decrement(uint32_t *counter, uint32_t limit) { return count_wrapping(counter, limit, false); }

const LibraryFunction library_threads[] = {
    LIBRARY_FUNCTION("sync_threads", sync_threads),
    LIBRARY_FUNCTION("sync_threads_count", sync_count),
    LIBRARY_FUNCTION("sync_threads_and", sync_and),
    LIBRARY_FUNCTION("sync_threads_or", sync_or),
    LIBRARY_FUNCTION("sync_grid", sync_grid),
    LIBRARY_FUNCTION("sync_warp", sync_warp),
    LIBRARY_FUNCTION("__builtin_shuffle_index", shuffle_index),
    LIBRARY_FUNCTION("__builtin_shuffle_up", shuffle_up),
    LIBRARY_FUNCTION("__builtin_shuffle_down", shuffle_down),
    LIBRARY_FUNCTION("__builtin_shuffle_xor", shuffle_xor),
    LIBRARY_FUNCTION("warp_ballot", ballot),
    LIBRARY_FUNCTION("warp_any", vote_any),
    LIBRARY_FUNCTION("warp_all", vote_all),
    LIBRARY_FUNCTION("__builtin_match32", match32),
    LIBRARY_FUNCTION("__builtin_match64", match64),
    LIBRARY_FUNCTION("warp_active_mask", active_mask),
    LIBRARY_FUNCTION("clock", system_nanoseconds),
    LIBRARY_FUNCTION("clock_ns", system_nanoseconds),
    LIBRARY_FUNCTION("sleep_ns", yield),
    LIBRARY_FUNCTION("kcc_reserve", reserve),
    LIBRARY_FUNCTION(JIT_PROBE, probe),
    LIBRARY_FUNCTION("kcc_poll", poll_fault),
    LIBRARY_FUNCTION("kcc_report", report),
    LIBRARY_FUNCTION("kcc_increment", increment),
    LIBRARY_FUNCTION("kcc_decrement", decrement),
    {0},
};
