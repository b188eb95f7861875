// Running one block of a launch on the calling thread.
#pragma once

#include "image/cpu.h"
#include "runtime/command.h"

#include <pthread.h>

enum { CPU_WARP_SIZE = 32, CPU_MAX_BLOCK_THREADS = 1024 };
enum { CPU_MAX_SHARED_BYTES = 227 << 10, CPU_SHARED_ALIGNMENT = 1024 }; // as much as the roomiest GPU has

// The barrier of a cooperative launch. A block that has ended counts as arrived.
typedef struct GridBarrier {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    uint64_t running, waiting, round;
} GridBarrier;

void grid_barrier_wait(GridBarrier *barrier);
void grid_barrier_leave(GridBarrier *barrier);

// What a thread needs to run blocks: shared memory, and fibers with their stacks.
typedef struct Runner Runner;

// Makes `*runner`, which starts as NULL, fit for the launch. Returns false if memory runs out.
bool runner_prepare(Runner **runner, const Dispatch *dispatch);
void runner_free(Runner *runner);

// Runs the blocks from `first` up to `end`, counted with x innermost. `grid` is NULL unless the launch is
// cooperative.
void runner_run(Runner *runner, const Dispatch *dispatch, const void *slots, GridBarrier *grid,
                uint64_t first, uint64_t end);
