// Most kernels run a whole block in one call. Those whose threads wait for more than sync_threads take
// fibers.
#include "runtime/cpu/fibers.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct Runner {
    // The launch-sized part starts at the next boundary after the fixed part.
    alignas(CPU_SHARED_ALIGNMENT) char shared[CPU_MAX_SHARED_BYTES + CPU_SHARED_ALIGNMENT];
    Fibers *fibers;
    uint32_t fiber_count;
    void *frames;
    uint64_t frame_bytes;
    bool lacks_frames;
};

bool runner_prepare(Runner **runner, const Dispatch *dispatch) {
    if (!*runner) {
        if (!(*runner = aligned_alloc(alignof(Runner), sizeof(Runner)))) return false;
        memset((void *)&(*runner)->fibers, 0, sizeof(Runner) - offsetof(Runner, fibers));
    }
    uint32_t threads = dispatch->block[0] * dispatch->block[1] * dispatch->block[2];
    if (!dispatch->function->image->needs_fibers || threads <= (*runner)->fiber_count) return true;
    fibers_free((*runner)->fibers);
    (*runner)->fibers = fibers_create(threads);
    (*runner)->fiber_count = (*runner)->fibers ? threads : 0;
    return (*runner)->fibers != NULL;
}

void runner_free(Runner *runner) {
    if (!runner) return;
    fibers_free(runner->fibers);
    free(runner->frames);
    free(runner);
}

// A runner starts with its shared memory.
static void *frames_reserve(CpuThread *thread, uint64_t size) {
    Runner *runner = (Runner *)thread->shared;
    if (size <= runner->frame_bytes) return runner->frames;
    size = (size + CPU_SHARED_ALIGNMENT - 1) & -(uint64_t)CPU_SHARED_ALIGNMENT;
    free(runner->frames);
    runner->frames = aligned_alloc(CPU_SHARED_ALIGNMENT, size);
    runner->frame_bytes = runner->frames ? size : 0;
    runner->lacks_frames |= !runner->frames;
    return runner->frames;
}

const CpuHooks runner_hooks = {
    .barrier = fiber_barrier, .warp = fiber_warp, .yield = fiber_yield, .reserve = frames_reserve};

bool runner_run(Runner *runner, const CpuLaunch *launch, uint64_t first, uint64_t end) {
    const Dispatch *dispatch = launch->dispatch;
    CpuEntry *entry = (CpuEntry *)dispatch->function->native;
    const uint32_t *size = dispatch->grid;
    CpuThread block = {.block = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]},
                       .shared = runner->shared,
                       .hooks = &runner_hooks};
    memcpy(block.block_size, dispatch->block, sizeof block.block_size);
    memcpy(block.grid_size, size, sizeof block.grid_size);
    CheckBlock *watcher = launch->checker ? checker_add_block(launch->checker) : NULL;
    if (launch->checker && !watcher) return false;
    runner->lacks_frames = false;
    for (uint64_t index = first; index < end && !runner->lacks_frames; index++) {
        if (watcher) check_block_start(watcher, &block);
        if (dispatch->function->image->needs_fibers)
            fibers_run(runner->fibers, entry, launch->slots, &block, launch->grid);
        else
            entry(launch->slots, &block);
        for (int axis = 0; axis < 3 && ++block.block[axis] == size[axis]; axis++) block.block[axis] = 0;
    }
    return !runner->lacks_frames;
}
