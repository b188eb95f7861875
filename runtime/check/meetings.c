// Whether all who should come to a barrier or a warp operation did. The first thread to go on from one judges
// it for all. A thread that took an early `return` is still marked as running, and is not missed; one that
// ran on to the kernel's end is.
#include "runtime/check/checker.h"

static const char *absence(const CheckThread *thread) {
    return thread->activity == THREAD_ENDED        ? "ran on to the kernel's end"
           : thread->activity == THREAD_AT_BARRIER ? "waits at the barrier"
                                                   : "waits at the warp operation";
}

static Actor actor_of(const CheckBlock *block, uint32_t thread) {
    return (Actor){block->threads[thread].site, block->number, thread};
}

void barrier_passed(CheckBlock *block, uint32_t passer) {
    Checker *checker = block->checker;
    if (block->threads[passer].activity != THREAD_AT_BARRIER) return;
    Actor actor = actor_of(block, passer);
    bool is_reported = false;
    for (uint32_t number = 0; number < checker->thread_count; number++) {
        CheckThread *thread = &block->threads[number];
        if (thread->activity != THREAD_RUNNING && thread->site != actor.site && !is_reported) {
            finding_describe(finding_add(checker, MISTAKE_BARRIER, actor, actor_of(block, number)),
                             absence(thread), "waits here");
            is_reported = true;
        }
        if (thread->activity == THREAD_AT_BARRIER) thread->activity = THREAD_RUNNING;
    }
    order_join_block(block, actor.site->flags & WATCH_GRID);
}

static void absence_report(CheckBlock *block, Actor actor, uint32_t mask, uint32_t absent) {
    const CheckThread *thread = &block->threads[absent];
    bool has_other_mask = thread->activity == THREAD_AT_WARP_OP && thread->mask != mask;
    finding_describe(finding_add(block->checker, MISTAKE_WARP, actor, actor_of(block, absent)),
                     has_other_mask ? "gave another mask" : absence(thread), "waits for the lanes 0x%08x",
                     mask);
}

static void warp_passed(CheckBlock *block, Actor actor) {
    const CheckThread first = block->threads[actor.thread];
    uint32_t warp_start = actor.thread - actor.thread % CPU_WARP_SIZE, present = 0;
    each_lane (lane, first.mask | 1U << actor.thread % CPU_WARP_SIZE) {
        if (warp_start + lane >= block->checker->thread_count) break;
        CheckThread *thread = &block->threads[warp_start + lane];
        if (thread->activity == THREAD_AT_WARP_OP && thread->mask == first.mask &&
            thread->warp_op == first.warp_op) {
            thread->activity = THREAD_RUNNING;
            present |= 1U << lane;
        } else if (thread->activity != THREAD_RUNNING) {
            absence_report(block, actor, first.mask, warp_start + lane);
        }
    }
    if (first.warp_op == CPU_WARP_SYNC) order_join_warp(block, warp_start, present);
}

static void mask_check(Checker *checker, Actor actor, uint32_t mask, uint32_t lane, const char *role) {
    if (!(mask >> lane & 1))
        finding_describe(finding_add(checker, MISTAKE_WARP, actor, (Actor){0}), NULL,
                         "%s lane %u, which its mask 0x%08x leaves out", role, lane, mask);
}

uint64_t warp_watch(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument) {
    CheckBlock *block = thread->watcher;
    Checker *checker = block->checker;
    if (op == CPU_WARP_ACTIVE_MASK) return checker->launch.hooks->warp(thread, op, mask, value, argument);
    Actor actor = actor_of(block, thread_number(thread));
    CheckThread *state = &block->threads[actor.thread];
    state->warp_op = op;
    state->mask = mask;
    mask_check(checker, actor, mask, actor.thread % CPU_WARP_SIZE, "is");
    if (actor.site->flags & WATCH_NAMES_LANE) mask_check(checker, actor, mask, argument, "reads");
    uint64_t result = checker->launch.hooks->warp(thread, op, mask, value, argument);
    if (state->activity == THREAD_AT_WARP_OP) warp_passed(block, actor);
    return result;
}
