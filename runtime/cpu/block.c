// A kernel whose threads never wait for each other runs a whole block in one call. The rest take fibers.
#include "runtime/cpu/fibers.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct Runner {
    // The launch-sized part starts at the next boundary after the fixed part.
    alignas(CPU_SHARED_ALIGNMENT) char shared[CPU_MAX_SHARED_BYTES + CPU_SHARED_ALIGNMENT];
    Fibers *fibers;
    uint32_t fiber_count;
};

bool runner_prepare(Runner **runner, const Dispatch *dispatch) {
    if (!*runner) {
        if (!(*runner = aligned_alloc(alignof(Runner), sizeof(Runner)))) return false;
        (*runner)->fibers = NULL;
        (*runner)->fiber_count = 0;
    }
    uint32_t threads = dispatch->block[0] * dispatch->block[1] * dispatch->block[2];
    if (!dispatch->function->image->needs_fibers || threads <= (*runner)->fiber_count) return true;
    fibers_free((*runner)->fibers);
    (*runner)->fibers = fibers_create(threads);
    (*runner)->fiber_count = (*runner)->fibers ? threads : 0;
    return (*runner)->fibers != NULL;
}

void runner_free(Runner *runner) {
    if (runner) fibers_free(runner->fibers);
    free(runner);
}

void runner_run(Runner *runner, const Dispatch *dispatch, const void *slots, GridBarrier *grid,
                uint64_t first, uint64_t end) {
    CpuEntry *entry = (CpuEntry *)dispatch->function->native;
    const uint32_t *size = dispatch->grid;
    CpuThread block = {.block = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]},
                       .shared = runner->shared};
    memcpy(block.block_size, dispatch->block, sizeof block.block_size);
    memcpy(block.grid_size, size, sizeof block.grid_size);
    for (uint64_t index = first; index < end; index++) {
        if (dispatch->function->image->needs_fibers)
            fibers_run(runner->fibers, entry, slots, &block, grid);
        else
            entry(slots, &block);
        for (int axis = 0; axis < 3 && ++block.block[axis] == size[axis]; axis++) block.block[axis] = 0;
    }
}

static void grid_barrier_open_if_full(GridBarrier *barrier) {
    if (barrier->waiting < barrier->running) return;
    barrier->waiting = 0;
    barrier->round++;
    pthread_cond_broadcast(&barrier->opened);
}

void grid_barrier_wait(GridBarrier *barrier) {
    pthread_mutex_lock(&barrier->lock);
    uint64_t round = barrier->round;
    barrier->waiting++;
    grid_barrier_open_if_full(barrier);
    while (barrier->round == round) pthread_cond_wait(&barrier->opened, &barrier->lock);
    pthread_mutex_unlock(&barrier->lock);
}

void grid_barrier_leave(GridBarrier *barrier) {
    pthread_mutex_lock(&barrier->lock);
    barrier->running--;
    grid_barrier_open_if_full(barrier);
    pthread_mutex_unlock(&barrier->lock);
}
