// The scheduler sweeps a block: each fiber that is ready runs until it ends, waits or yields. Then the warp
// operations and the barrier that everyone has reached are completed. A thread that has ended counts as
// arrived, and when nothing can complete the waiting lanes go on without the others, so no kernel hangs on a
// barrier.
#include "runtime/devices/cpu/fibers.h"

#include "runtime/devices/cpu/context.h"

#include <stdlib.h>

enum { SWEEPS_PER_TURN = 8 }; // of those in which some fiber yields
enum { MOST_HELD = 64 };

typedef struct Warp {
    // Masks of lanes. Those that have yielded are ready in the next sweep, and the rest wait at the barrier.
    uint32_t live, ready, yielded, at_operation;
    uint32_t held; // sweeps for which polling lanes have held the others back, since all last converged
} Warp;

typedef struct Fiber {
    CpuThread thread;
    Fibers *block;
    Warp *warp;
    uint32_t lane_bit;
    void *context;
    uint32_t op, mask, argument; // what it waits for
    uint64_t value, result;
} Fiber;

_Static_assert(offsetof(Fiber, thread) == 0, "the hooks cast a thread to its fiber");

struct Fibers {
    const FiberWork *work;
    void *scheduler;
    Fiber *lanes; // of the warp that runs
    uint32_t due; // those of them that have yet to take their turn
    struct {
        uint32_t arrived, agreed;
        bool spans_grid;
    } pending, opened; // the barrier's next round, and its last
    bool has_yielded;
    bool has_worked;     // in this turn
    bool has_progressed; // some fiber did more than yield in this sweep
    Warp warps[CPU_MAX_BLOCK_THREADS / CPU_WARP_SIZE];
    Fiber fibers[CPU_MAX_BLOCK_THREADS];
};

Fibers *fibers_create(void) { return malloc(sizeof(Fibers)); }

// One lane goes straight on to the next, which mostly waits in the same call, so returns are predicted.
static void *context_next(Fibers *block) {
    if (!block->due) return block->scheduler;
    const Fiber *next = &block->lanes[__builtin_ctz(block->due)];
    block->due &= block->due - 1;
    return next->context;
}

static void fiber_wait(Fiber *fiber) {
    fiber->warp->ready &= ~fiber->lane_bit;
    context_switch(&fiber->context, context_next(fiber->block));
}

uint32_t fiber_barrier(CpuThread *thread, uint32_t kind, uint32_t predicate) {
    Fibers *block = ((Fiber *)thread)->block;
    block->pending.arrived++;
    block->pending.agreed += predicate != 0;
    block->pending.spans_grid |= kind == CPU_BARRIER_GRID;
    block->has_progressed = true;
    fiber_wait((Fiber *)thread);
    return kind == CPU_BARRIER_AND ? block->opened.agreed == block->opened.arrived : block->opened.agreed;
}

uint64_t fiber_warp(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument) {
    Fiber *fiber = (Fiber *)thread;
    fiber->op = op;
    fiber->mask = mask | fiber->lane_bit;
    fiber->value = value;
    fiber->argument = argument;
    fiber->warp->at_operation |= fiber->lane_bit;
    fiber->block->has_progressed |= op != CPU_WARP_ACTIVE_MASK;
    fiber_wait(fiber);
    return fiber->result;
}

void fiber_yield(CpuThread *thread) {
    Fiber *fiber = (Fiber *)thread;
    fiber->block->has_yielded = true;
    fiber->block->has_worked |= thread->made_progress;
    thread->made_progress = false;
    fiber->warp->yielded |= fiber->lane_bit;
    fiber_wait(fiber);
}

static void *fiber_main(void *argument) {
    Fiber *fiber = argument;
    fiber->block->work->entry(fiber->block->work->slots, &fiber->thread);
    fiber->warp->live &= ~fiber->lane_bit;
    fiber->warp->ready &= ~fiber->lane_bit;
    fiber->block->has_progressed = fiber->block->has_worked = true;
    return context_next(fiber->block);
}

// The waiting lanes that are at the same operation as `leader`.
static uint32_t group_find(const Warp *warp, const Fiber *lanes, const Fiber *leader) {
    uint32_t group = 0;
    each_lane (lane, warp->at_operation & leader->mask) {
        const Fiber *other = &lanes[lane];
        bool same_site = leader->op != CPU_WARP_ACTIVE_MASK || other->argument == leader->argument;
        if (other->op == leader->op && other->mask == leader->mask && same_site) group |= other->lane_bit;
    }
    return group;
}

static uint32_t group_select(const Fiber *lanes, uint32_t group, uint64_t value) {
    uint32_t equal = 0;
    each_lane (lane, group) equal |= lanes[lane].value == value ? lanes[lane].lane_bit : 0;
    return equal;
}

static void group_complete(Warp *warp, Fiber *lanes, uint32_t group, CpuWarpOp op) {
    uint32_t mask = op == CPU_WARP_BALLOT ? group & ~group_select(lanes, group, 0) : group;
    each_lane (lane, group) {
        Fiber *fiber = &lanes[lane];
        uint32_t source = fiber->argument % CPU_WARP_SIZE;
        if (op == CPU_WARP_SHUFFLE)
            fiber->result = group >> source & 1 ? lanes[source].value : fiber->value;
        else
            fiber->result = op == CPU_WARP_MATCH ? group_select(lanes, group, fiber->value) : mask;
    }
    warp->at_operation &= ~group;
    warp->ready |= group;
}

// Reconvergence. Lanes that ask for the active mask wait for those that can still catch up: the earliest call
// site goes first, and only once no other operation can complete. Lanes that go on polling may be waiting for
// them, though.
static void warp_complete(Warp *warp, Fiber *lanes, bool forced) {
    const Fiber *asking = NULL;
    uint32_t waiting = warp->at_operation;
    for (uint32_t left = waiting; left;) {
        const Fiber *leader = &lanes[__builtin_ctz(left)];
        uint32_t group = group_find(warp, lanes, leader);
        left &= ~group;
        if (leader->op == CPU_WARP_ACTIVE_MASK)
            asking = asking && asking->argument < leader->argument ? asking : leader;
        else if (forced || group == (leader->mask & warp->live))
            group_complete(warp, lanes, group, leader->op);
    }
    if (!asking || warp->at_operation != waiting) return;
    if (warp->yielded && warp->held < MOST_HELD) {
        warp->held++;
        return;
    }
    uint32_t group = group_find(warp, lanes, asking);
    group_complete(warp, lanes, group, asking->op);
    if (group == warp->live) warp->held = 0;
}

// Returns whether any fiber is ready for the next sweep. A warp goes on for as long as it can by itself,
// while its stacks are in the cache.
static bool block_sweep(Fibers *block, uint32_t warp_count, bool forced) {
    uint32_t ready = 0;
    for (uint32_t i = 0; i < warp_count; i++) {
        Warp *warp = &block->warps[i];
        block->lanes = &block->fibers[i * CPU_WARP_SIZE];
        warp->ready |= warp->yielded;
        warp->yielded = 0;
        do {
            if ((block->due = warp->ready)) context_switch(&block->scheduler, context_next(block));
            if (warp->at_operation) warp_complete(warp, block->lanes, forced);
        } while (warp->ready && !forced);
        ready |= warp->ready | warp->yielded;
    }
    return ready != 0;
}

static void grid_barrier_wait(const FiberWork *work) {
    uint64_t round = grid_arrive(work->grid);
    while (!grid_await(work->grid, round)) runner_pause(work->runner, TURN_WAITED);
}

static void barrier_open(Fibers *block, uint32_t warp_count) {
    block->opened = block->pending;
    block->pending = (__typeof__(block->pending)){0};
    if (block->opened.spans_grid && block->work->grid) grid_barrier_wait(block->work);
    for (uint32_t i = 0; i < warp_count; i++) block->warps[i].ready = block->warps[i].live;
}

static uint32_t fibers_start(Fibers *block, const CpuThread *model) {
    const uint32_t *size = model->block_size;
    uint32_t count = size[0] * size[1] * size[2];
    CpuThread thread = *model;
    for (uint32_t i = 0; i < count; i++) {
        Fiber *fiber = &block->fibers[i];
        fiber->thread = thread;
        fiber->block = block;
        fiber->warp = &block->warps[i / CPU_WARP_SIZE];
        fiber->lane_bit = 1U << i % CPU_WARP_SIZE;
        fiber->context =
            context_create(block->work->stacks + (i + 1) * block->work->stack_bytes, fiber_main, fiber);
        uint32_t so_far = fiber->lane_bit | (fiber->lane_bit - 1);
        *fiber->warp = (Warp){.live = so_far, .ready = so_far};
        for (int axis = 0; axis < 3 && ++thread.thread[axis] == size[axis]; axis++) thread.thread[axis] = 0;
    }
    return (count + CPU_WARP_SIZE - 1) / CPU_WARP_SIZE;
}

static void turn_end(Fibers *block) {
    runner_pause(block->work->runner, block->has_worked       ? TURN_WORKED
                                      : block->has_progressed ? TURN_WAITED
                                                              : TURN_SPUN);
    block->has_worked = false;
}

void fibers_run(Fibers *fibers, const FiberWork *work, const CpuThread *block) {
    fibers->work = work;
    fibers->has_worked = false;
    fibers->pending = (__typeof__(fibers->pending)){0};
    uint32_t warp_count = fibers_start(fibers, block);
    for (uint32_t waits = 0;;) {
        fibers->has_progressed = fibers->has_yielded = false;
        if (!block_sweep(fibers, warp_count, false) && !block_sweep(fibers, warp_count, true)) {
            if (!fibers->pending.arrived) return;
            barrier_open(fibers, warp_count);
        }
        if (fibers->has_yielded && ++waits % SWEEPS_PER_TURN == 0) turn_end(fibers);
    }
}
