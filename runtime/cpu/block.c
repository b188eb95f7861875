// Most kernels run a whole block in one call. Those whose threads wait for more than sync_threads take
// fibers.
#include "runtime/cpu/context.h"
#include "runtime/cpu/fibers.h"

#include <fenv.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

// For the hooks, printf and signal handlers. The odd size spreads the stacks' tops over the cache's sets.
enum { SPARE_STACK_BYTES = (128 << 10) + 448, PAGE_BYTES = 4096 };

// The blocks of one call of runner_run.
typedef struct Errand {
    const CpuLaunch *launch;
    uint64_t first, end;
    void *caller; // its context
    bool lacks_memory;
} Errand;

struct Runner {
    // The launch-sized part starts at the next boundary after the fixed part. No tensor shares its pages.
    alignas(PAGE_BYTES) char shared[CPU_MAX_SHARED_BYTES + CPU_SHARED_ALIGNMENT];
    Region stacks, frames; // the runner's own stack comes first, and then one for each fiber
    size_t stack_bytes;    // of each
    Fibers *fibers;
    Errand errand;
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
        count += (size_t)dispatch->block[0] * dispatch->block[1] * dispatch->block[2];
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

// A runner starts with its shared memory.
static void *frames_reserve(CpuThread *thread, uint64_t size) {
    Runner *runner = (Runner *)thread->shared;
    if (region_reserve(&runner->frames, size, size, runner->errand.launch->dispatch))
        return runner->frames.start;
    runner->errand.lacks_memory = true;
    return NULL;
}

const CpuHooks runner_hooks = {
    .barrier = fiber_barrier, .warp = fiber_warp, .yield = fiber_yield, .reserve = frames_reserve};

static void block_run(Runner *runner, const CpuLaunch *launch, CpuThread *block) {
    const Function *function = launch->dispatch->function;
    CpuEntry *entry = ((const CpuKernel *)function->native)->entry;
    if (function->image->needs_fibers)
        fibers_run(runner->fibers,
                   &(FiberWork){entry, launch->slots, launch->grid,
                                runner->stacks.start + runner->stack_bytes, runner->stack_bytes},
                   block);
    else
        entry(launch->slots, block);
}

static void *errand_run(void *context) {
    Runner *runner = context;
    Errand *errand = &runner->errand;
    const CpuLaunch *launch = errand->launch;
    const uint32_t *size = launch->dispatch->grid;
    uint64_t index = errand->first;
    CpuThread block = {.block = {index % size[0], index / size[0] % size[1], index / size[0] / size[1]},
                       .shared = runner->shared,
                       .hooks = &runner_hooks};
    memcpy(block.block_size, launch->dispatch->block, sizeof block.block_size);
    memcpy(block.grid_size, size, sizeof block.grid_size);
    CheckBlock *watcher = launch->trial     ? trial_borrow(launch->trial)
                          : launch->checker ? checker_add_block(launch->checker)
                                            : NULL;
    errand->lacks_memory = (launch->trial || launch->checker) && !watcher;
    for (; index < errand->end && !errand->lacks_memory; index++) {
        if (watcher && !check_block_start(watcher, &block)) break;
        block_run(runner, launch, &block);
        for (int axis = 0; axis < 3 && ++block.block[axis] == size[axis]; axis++) block.block[axis] = 0;
    }
    if (launch->trial && watcher) trial_return(launch->trial, watcher);
    return errand->caller;
}

// The thread may be the user's, with a small stack and another way of rounding.
bool runner_run(Runner *runner, const CpuLaunch *launch, uint64_t first, uint64_t end) {
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    runner->errand = (Errand){.launch = launch, .first = first, .end = end};
    context_switch(&runner->errand.caller,
                   context_create(runner->stacks.start + runner->stack_bytes, errand_run, runner));
    fesetenv(&environment);
    return !runner->errand.lacks_memory;
}
