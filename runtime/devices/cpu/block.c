// Most kernels run a whole block in one call. Those whose threads wait for more than sync_threads take
// fibers.
#include "runtime/devices/cpu/context.h"
#include "runtime/devices/cpu/fibers.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

// For the hooks, printf and signal handlers. The odd size spreads the stacks' tops over the cache's sets.
enum { SPARE_STACK_BYTES = (128 << 10) + 448, PAGE_BYTES = 4096 };

// A runner's state during one launch.
typedef struct Activation {
    const CpuLaunch *launch;
    void *caller, *own; // their contexts
    CheckBlock *check_block;
    Turn turn;
    bool has_advanced; // in this turn
    bool lacks_memory;
} Activation;

struct Runner {
    // The launch-sized part starts at the next boundary after the fixed part. No tensor shares its pages.
    alignas(PAGE_BYTES) char shared[CPU_MAX_SHARED_BYTES + CPU_SHARED_ALIGNMENT];
    Region stacks, frames; // the runner's own stack comes first, and then one for each fiber
    size_t stack_bytes;    // of each
    Fibers *fibers;
    Activation activation;
};

bool runner_prepare(Runner **runner, const Dispatch *dispatch) {
    if (!*runner) {
        if (!(*runner = aligned_alloc(alignof(Runner), sizeof(Runner)))) return false;
        memset((void *)&(*runner)->stacks, 0, sizeof(Runner) - offsetof(Runner, stacks));
    }
    Runner *own = *runner;
    const CpuKernel *kernel = dispatch->function->native;
    own->stack_bytes = (kernel->stack_bytes / PAGE_BYTES + 1) * PAGE_BYTES + SPARE_STACK_BYTES;
    size_t count = 1;
    if (dispatch->function->image->needs_fibers) {
        count += dispatch_block_threads(dispatch);
        if (!own->fibers && !(own->fibers = fibers_create())) return false;
    }
    return region_reserve(&own->stacks, count * own->stack_bytes, count * kernel->array_bytes, dispatch);
}

void runner_free(Runner *runner) {
    if (!runner) return;
    region_free(&runner->stacks);
    region_free(&runner->frames);
    free(runner->fibers);
    free(runner);
}

_Static_assert(offsetof(Runner, shared) == 0, "frames_reserve finds the runner from its shared memory");

static void *frames_reserve(CpuThread *thread, uint64_t size) {
    Runner *runner = (Runner *)thread->shared;
    if (region_reserve(&runner->frames, size, size, runner->activation.launch->dispatch))
        return runner->frames.start;
    runner->activation.lacks_memory = true;
    return NULL;
}

const CpuHooks runner_hooks = {
    .barrier = fiber_barrier, .warp = fiber_warp, .yield = fiber_yield, .reserve = frames_reserve};

static void block_run(Runner *runner, const CpuLaunch *launch, CpuThread *block) {
    const Function *function = launch->dispatch->function;
    CpuEntry *entry = ((const CpuKernel *)function->native)->entry;
    if (function->image->needs_fibers)
        fibers_run(runner->fibers,
                   &(FiberWork){entry, launch->slots, runner, launch->grid,
                                runner->stacks.start + runner->stack_bytes, runner->stack_bytes},
                   block);
    else
        entry(launch->slots, block);
}

// Returns false if no more blocks should run. Those of a cooperative launch must all leave the grid even so.
static bool blocks_run(Runner *runner, uint64_t index, uint64_t end) {
    Activation *activation = &runner->activation;
    const CpuLaunch *launch = activation->launch;
    const uint32_t *size = launch->dispatch->grid;
    CpuThread block = {.block = {index % size[0], index / size[0] % size[1], index / size[0] / size[1]},
                       .shared = runner->shared,
                       .hooks = &runner_hooks,
                       .channel = launch->channel};
    memcpy(block.block_size, launch->dispatch->block, sizeof block.block_size);
    memcpy(block.grid_size, size, sizeof block.grid_size);
    for (; index < end; index++) {
        if (!activation->lacks_memory &&
            (!activation->check_block || check_block_start(activation->check_block, &block)))
            block_run(runner, launch, &block);
        else if (!launch->grid)
            return false;
        if (launch->grid) grid_leave(launch->grid);
        activation->has_advanced = true;
        for (int axis = 0; axis < 3 && ++block.block[axis] == size[axis]; axis++) block.block[axis] = 0;
    }
    return true;
}

static void *activation_run(void *context) {
    Runner *runner = context;
    Activation *activation = &runner->activation;
    const CpuLaunch *launch = activation->launch;
    Blocks *blocks = launch->blocks;
    activation->check_block = launch->speculation ? speculation_borrow(launch->speculation)
                              : launch->checker   ? checker_add_block(launch->checker)
                                                  : NULL;
    activation->lacks_memory = (launch->speculation || launch->checker) && !activation->check_block;
    for (uint64_t first; (first = atomic_fetch_add(&blocks->next, blocks->run_length)) < blocks->end;) {
        uint64_t end = first + blocks->run_length;
        if (!blocks_run(runner, first, end < blocks->end ? end : blocks->end)) break;
    }
    if (launch->speculation && activation->check_block)
        speculation_return(launch->speculation, activation->check_block);
    activation->turn = activation->lacks_memory ? TURN_NO_MEMORY : TURN_LAST;
    return activation->caller;
}

void runner_start(Runner *runner, const CpuLaunch *launch) {
    runner->activation = (Activation){
        .launch = launch,
        .own = context_create(runner->stacks.start + runner->stack_bytes, activation_run, runner)};
}

Turn runner_resume(Runner *runner) {
    runner->activation.has_advanced = false;
    context_switch(&runner->activation.caller, runner->activation.own);
    return runner->activation.turn;
}

void runner_pause(Runner *runner, Turn turn) {
    Activation *activation = &runner->activation;
    activation->turn = activation->has_advanced ? TURN_ADVANCED : turn;
    context_switch(&activation->own, activation->caller);
}
