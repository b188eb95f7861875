// Creates the checker, and dispatches the probes that kernels call.
#include "runtime/devices/check/read_log.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct Allocation {
    Arena *arena;
    size_t size;
    void *memory;
} Allocation;

static void allocation_make(void *context) {
    Allocation *allocation = context;
    allocation->memory = arena_allocate(allocation->arena, 1, allocation->size);
}

void checker_stop(Checker *checker) {
    checker->has_stopped_thread = true;
    __atomic_store_n(checker->launch.claim, 1, __ATOMIC_RELAXED);
}

static bool checker_goes_on(const Checker *checker) {
    const uint32_t *abort_flag = checker->launch.abort_flag;
    return !checker->is_exhausted && !checker->detector.is_deadlocked &&
           !(abort_flag && __atomic_load_n(abort_flag, __ATOMIC_RELAXED));
}

void *checker_allocate(Checker *checker, size_t size) {
    Allocation allocation = {&checker->arena, size, NULL};
    if (checker->arena.reserved + size <= checker->launch.memory_budget &&
        arena_try(allocation_make, &allocation))
        return allocation.memory;
    checker->is_exhausted = true;
    if (checker->launch.abort_flag) checker_stop(checker);
    return NULL;
}

void **radix_find(Checker *checker, Radix *radix, uint64_t key, bool adds) {
    void **entry = &radix->root;
    for (int level = RADIX_LEVELS - 1; level >= 0; level--) {
        if (!*entry && adds) *entry = checker_allocate(checker, sizeof(void *) << RADIX_BITS);
        if (!*entry) return NULL;
        entry = (void **)*entry + (key >> level * RADIX_BITS) % (1U << RADIX_BITS);
    }
    return entry;
}

static void arithmetic_report(Checker *checker, Actor actor, int64_t a, int64_t b) {
    static const Violation violations[] = {[PROBE_OVERFLOW] = VIOLATION_OVERFLOW,
                                           [PROBE_SHIFT] = VIOLATION_SHIFT,
                                           [PROBE_DIVISION] = VIOLATION_DIVISION};
    const ProbeSite *site = actor.site;
    assert(probe_is_arithmetic(site->kind));
    Finding *finding = finding_add(checker, violations[site->kind], actor, (Actor){0});
    const char *symbol = site->text + site->detail;
    if (site->kind == PROBE_SHIFT)
        finding_describe(finding, NULL, "shifts a value of %u bits by %" PRId64, 8 * site->size, b);
    else
        finding_describe(finding, NULL, "computes %" PRId64 " %s %" PRId64 " in %u bits", a, symbol, b,
                         8 * site->size);
}

static void probe_handle(CheckBlock *block, Actor actor, uint64_t value, uint64_t first, uint64_t second) {
    const ProbeSite *site = actor.site;
    switch ((ProbeKind)site->kind) {
    case PROBE_LOCAL:
    case PROBE_ARGUMENT: private_register(block->checker, site, value); break;
    case PROBE_GLOBAL:
        object_add(block->checker,
                   (CheckObject){value, value + site->size,
                                 .use = site->flags & PROBE_CONSTANT ? CHECK_CONSTANT : CHECK_WRITABLE});
        break;
    case PROBE_FENCE: order_release(block, actor.thread, site->flags & PROBE_BLOCK_SCOPE); break;
    case PROBE_BEFORE_WARP_OP:
        status_set(block, actor, THREAD_AT_WARP_OP);
        block->threads[actor.thread].sent = value;
        break;
    case PROBE_AFTER_SHUFFLE:
        block->probe_results[0] = block->threads[actor.thread].received;
        break; // on a fiber
    case PROBE_POISON: uninitialized_store(block, actor, value, first, second); break;
    case PROBE_USE: uninitialized_use(block->checker, actor, value); break;
    case PROBE_ITERATION: deadlock_note_iteration(block, actor, value); break;
    case PROBE_END: status_set(block, actor, THREAD_ENDED); break;
    default: arithmetic_report(block->checker, actor, (int64_t)first, (int64_t)second);
    }
}

static uint32_t probe(CpuThread *thread, const ProbeSite *site, uint32_t lanes, const uint64_t *values,
                      uint64_t first, uint64_t second, int64_t stride) {
    CheckBlock *block = thread->check_block;
    Checker *checker = block->checker;
    Access access = {site, thread_number(thread), lanes, values, stride, .time = checker->now};
    bool goes_on = true;
    if (probe_is_access(site->kind))
        goes_on = read_log_takes(block, access, first, second) || access_check(block, &access, first, second);
    else if (site->kind == PROBE_BEFORE_BARRIER)
        barrier_reached(block, site, access.first_thread, lanes);
    else if (site->kind == PROBE_AFTER_BARRIER) // one lane is enough
        barrier_passed(block, access.first_thread + __builtin_ctz(lanes));
    else if (site->kind != PROBE_ITERATION || checker->detector.is_active)
        each_lane (lane, lanes)
            probe_handle(block, (Actor){site, block->number, access.first_thread + lane}, values[lane], first,
                         second);
    if (checker->detector.is_active && probe_is_access(site->kind) && goes_on)
        deadlock_note_read(block, &access);
    if (goes_on && checker_goes_on(checker)) return false;
    checker_stop(checker);
    return true;
}

// Memory that one argument only reads may be written through another, so all are added before any counts as
// read-only.
static void arguments_add(Checker *checker) {
    const CheckArgument *arguments = checker->launch.arguments;
    size_t count = checker->launch.argument_count;
    checker->read_only_bytes = checker_allocate(checker, count * sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        if (arguments[i].address) object_add(checker, arguments[i].object);
    for (size_t i = 0; i < count && !checker->is_exhausted; i++) {
        const CheckObject *object = arguments[i].address ? object_find(checker, arguments[i].address) : NULL;
        if (object && object->use != CHECK_WRITABLE && !object->is_host_memory)
            checker->read_only_bytes[i] = object->end - arguments[i].address;
    }
}

Checker *checker_new(const CheckLaunch *launch) {
    Checker *checker = calloc(1, sizeof *checker);
    if (!checker) return NULL;
    checker->launch = *launch;
    checker->hooks = *launch->hooks;
    checker->hooks.warp = warp_op_check;
    checker->hooks.probe = probe;
    checker->thread_count = launch->block[0] * launch->block[1] * launch->block[2];
    arguments_add(checker);
    if (!checker->is_exhausted) return checker;
    checker_free(checker);
    return NULL;
}

CheckBlock *checker_add_block(Checker *checker) {
    size_t count = checker->thread_count;
    CheckBlock *block = checker_allocate(checker, sizeof *block);
    if (!block) return NULL;
    *block =
        (CheckBlock){.checker = checker,
                     .next = checker->blocks,
                     .threads = checker_allocate(checker, count * sizeof(CheckThread)),
                     .warp_times = checker_allocate(checker, count * sizeof(WarpTimes)),
                     .released_within = checker_allocate(checker, sizeof(Released) + count * sizeof(Time))};
    read_log_create(checker, &block->read_log);
    return checker->is_exhausted ? NULL : (checker->blocks = block);
}

// The times that the last block left are earlier than all of this one's, so they can stay.
bool check_block_start(CheckBlock *block, CpuThread *thread) {
    Checker *checker = block->checker;
    block->number = thread->block[0] +
                    thread->grid_size[0] * (thread->block[1] + thread->grid_size[1] * thread->block[2]);
    block->shared = (uintptr_t)thread->shared;
    block->barrier_time = time_advance(checker);
    block->acquired = block->latest_acquired = 0;
    block->has_released_within = block->has_diverged = false;
    block->barrier = NULL;
    memset(block->arrived, 0, sizeof block->arrived);
    read_log_start(block);
    deadlock_note_progress(checker);
    if (block->has_shadows) uninitialized_forget(checker, block->shared, checker->launch.shared_bytes);
    block->has_shadows = false;
    memset(block->probe_results, 0, sizeof block->probe_results);
    memset(block->threads, 0, checker->thread_count * sizeof *block->threads);
    thread->hooks = &checker->hooks;
    thread->read_only_bytes = checker->read_only_bytes;
    thread->probe_results = block->probe_results;
    thread->check_block = block;
    thread->abort_flag = checker->launch.abort_flag;
    return checker_goes_on(checker);
}

void checker_free(Checker *checker) {
    deadlock_note_progress(checker);
    arena_free(&checker->arena);
    free(checker);
}
