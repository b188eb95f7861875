// Divergent barriers and wrong warp masks. The first thread to go on from a barrier or a warp operation
// checks that all the others reached it. A thread that took an early `return` is still marked as running, and
// is not reported; one that ran on to the kernel's end is. So is a block's first thread that misses a grid
// barrier, since on a GPU it arrives there for the whole block.
#include "runtime/devices/check/checker.h"

#include <string.h>

static bool has_arrived(const CheckBlock *block, uint32_t thread) {
    return block->arrived[thread / CPU_WARP_SIZE] >> thread % CPU_WARP_SIZE & 1;
}

static ThreadStatus status_of(const CheckBlock *block, uint32_t thread) {
    return has_arrived(block, thread) ? THREAD_AT_BARRIER : block->threads[thread].status;
}

static Actor actor_of(const CheckBlock *block, uint32_t thread) {
    return (Actor){has_arrived(block, thread) ? block->barrier : block->threads[thread].site, block->number,
                   thread};
}

static const char *absence(ThreadStatus status) {
    return status == THREAD_ENDED        ? "ran on to the kernel's end"
           : status == THREAD_AT_BARRIER ? "waits at the barrier"
                                         : "waits at the warp operation";
}

void status_set(CheckBlock *block, Actor actor, ThreadStatus status) {
    block->threads[actor.thread].status = status;
    block->threads[actor.thread].site = actor.site;
    block->has_diverged = true;
    if (status == THREAD_ENDED && !block->checker->first_ended.site) block->checker->first_ended = actor;
}

static uint32_t block_count(const Checker *checker) {
    const uint32_t *grid = checker->launch.grid;
    return grid[0] * grid[1] * grid[2];
}

static void grid_barrier_reached(Checker *checker, Actor actor) {
    if (!checker->grid_arrivals)
        checker->grid_arrivals = checker_allocate(checker, block_count(checker) * sizeof(uint32_t));
    if (checker->grid_arrivals) checker->grid_arrivals[actor.block] = checker->grid_barriers + 1;
    if (!checker->grid_waiter.site) checker->grid_waiter = actor;
    if (checker->grid_waiter.site != actor.site)
        finding_describe(finding_add(checker, VIOLATION_BARRIER, checker->grid_waiter, actor),
                         absence(THREAD_AT_BARRIER), "waits here");
}

// A missing thread of the actor's own block has been reported already.
static void grid_barrier_check(Checker *checker, Actor actor) {
    uint32_t absent = 0;
    while (checker->grid_arrivals && absent < block_count(checker) &&
           checker->grid_arrivals[absent] == checker->grid_barriers)
        absent++;
    Actor first_ended = checker->first_ended;
    if (first_ended.site && first_ended.block != actor.block)
        finding_describe(finding_add(checker, VIOLATION_BARRIER, actor, first_ended), absence(THREAD_ENDED),
                         "waits here");
    else if (!first_ended.site && absent < block_count(checker))
        finding_describe(finding_add(checker, VIOLATION_BARRIER, actor, (Actor){.block = absent}),
                         "does not come, so its block does not count", "waits here");
    checker->grid_waiter = (Actor){0};
}

void barrier_reached(CheckBlock *block, const ProbeSite *site, uint32_t first, uint32_t lanes) {
    if (site->flags & PROBE_GRID && !first && lanes & 1)
        grid_barrier_reached(block->checker, (Actor){site, block->number, 0});
    if (!block->barrier) block->barrier = site;
    if (block->barrier != site) {
        each_lane (lane, lanes)
            status_set(block, (Actor){site, block->number, first + lane}, THREAD_AT_BARRIER);
        return;
    }
    uint64_t bits = (uint64_t)lanes << first % CPU_WARP_SIZE;
    block->arrived[first / CPU_WARP_SIZE] |= (uint32_t)bits;
    block->arrived[first / CPU_WARP_SIZE + 1] |= bits >> CPU_WARP_SIZE;
}

static void divergence_check(CheckBlock *block, Actor actor) {
    Checker *checker = block->checker;
    bool is_reported = false;
    for (uint32_t number = 0; number < checker->thread_count; number++) {
        ThreadStatus status = status_of(block, number);
        Actor other = actor_of(block, number);
        if (status != THREAD_RUNNING && other.site != actor.site && !is_reported) {
            finding_describe(finding_add(checker, VIOLATION_BARRIER, actor, other), absence(status),
                             "waits here");
            is_reported = true;
        }
        if (status == THREAD_AT_BARRIER) block->threads[number].status = THREAD_RUNNING;
    }
}

void barrier_passed(CheckBlock *block, uint32_t thread) {
    if (status_of(block, thread) != THREAD_AT_BARRIER) return;
    Actor actor = actor_of(block, thread);
    if (block->has_diverged) divergence_check(block, actor);
    block->barrier = NULL;
    memset(block->arrived, 0, sizeof block->arrived);
    order_join_block(block);
    if (!(actor.site->flags & PROBE_GRID) || ++block->grid_barriers <= block->checker->grid_barriers) return;
    block->checker->grid_barriers = block->grid_barriers;
    grid_barrier_check(block->checker, actor);
    order_join_grid(block);
}

static void absence_report(CheckBlock *block, Actor actor, uint32_t mask, uint32_t absent) {
    ThreadStatus status = status_of(block, absent);
    bool has_other_mask = status == THREAD_AT_WARP_OP && block->threads[absent].mask != mask;
    finding_describe(finding_add(block->checker, VIOLATION_WARP, actor, actor_of(block, absent)),
                     has_other_mask ? "gave another mask" : absence(status), "waits for the lanes 0x%08x",
                     mask);
}

// A lane whose source takes no part keeps its own value.
static void shadows_shuffle(CheckThread *lanes, uint32_t present) {
    each_lane (lane, present) {
        uint32_t source = present >> lanes[lane].source & 1 ? lanes[lane].source : lane;
        uint64_t shadow = lanes[source].sent;
        lanes[lane].received = shadow && source != lane ? shadow | SHADOW_FORWARDED : shadow;
    }
}

static void warp_passed(CheckBlock *block, Actor actor) {
    const CheckThread first = block->threads[actor.thread];
    uint32_t warp_start = actor.thread - actor.thread % CPU_WARP_SIZE, present = 0;
    each_lane (lane, first.mask | 1U << actor.thread % CPU_WARP_SIZE) {
        if (warp_start + lane >= block->checker->thread_count) break;
        CheckThread *thread = &block->threads[warp_start + lane];
        if (thread->status == THREAD_AT_WARP_OP && thread->mask == first.mask &&
            thread->warp_op == first.warp_op) {
            thread->status = THREAD_RUNNING;
            present |= 1U << lane;
        } else if (status_of(block, warp_start + lane) != THREAD_RUNNING) {
            absence_report(block, actor, first.mask, warp_start + lane);
        }
    }
    if (first.warp_op == CPU_WARP_SYNC) order_join_warp(block, warp_start, present);
    if (first.warp_op == CPU_WARP_SHUFFLE) shadows_shuffle(block->threads + warp_start, present);
}

static void mask_check(Checker *checker, Actor actor, uint32_t mask, uint32_t lane, const char *role) {
    if (!(mask >> lane & 1))
        finding_describe(finding_add(checker, VIOLATION_WARP, actor, (Actor){0}), NULL,
                         "%s lane %u, which its mask 0x%08x leaves out", role, lane, mask);
}

uint64_t warp_op_check(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument) {
    CheckBlock *block = thread->check_block;
    Checker *checker = block->checker;
    if (op == CPU_WARP_ACTIVE_MASK) return checker->launch.hooks->warp(thread, op, mask, value, argument);
    Actor actor = actor_of(block, thread_number(thread));
    CheckThread *state = &block->threads[actor.thread];
    state->warp_op = op;
    state->mask = mask;
    state->source = argument % CPU_WARP_SIZE;
    mask_check(checker, actor, mask, actor.thread % CPU_WARP_SIZE, "is");
    if (actor.site->flags & PROBE_NAMES_LANE) mask_check(checker, actor, mask, argument, "reads");
    uint64_t result = checker->launch.hooks->warp(thread, op, mask, value, argument);
    if (state->status == THREAD_AT_WARP_OP) warp_passed(block, actor);
    return result;
}
