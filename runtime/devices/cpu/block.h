// Running the blocks of a launch, one after another, on the calling thread.
#pragma once

#include "image/cpu.h"
#include "runtime/devices/check/check.h"
#include "runtime/devices/cpu/grid.h"
#include "runtime/devices/cpu/region.h"

#include <stdatomic.h>

enum { CPU_MAX_SHARED_BYTES = 227 << 10 }; // as much as the roomiest GPU has

// Those of a launch, counted with x innermost. Runners claim them in runs.
typedef struct Blocks {
    atomic_uint_fast64_t next;
    uint64_t end, run_length;
    atomic_uint_fast64_t extra_runners; // that cores have started beside their own (residents.h)
    atomic_int moving_cores;            // those that are running these blocks, and are not stuck
} Blocks;

typedef struct CpuLaunch {
    const Dispatch *dispatch;
    const void *slots;
    const ImageFaultChannel *channel;
    Blocks *blocks;
    Grid *grid; // of a cooperative launch
    // On the check device, one of these.
    Checker *checker;
    Speculation *speculation;
} CpuLaunch;

extern const CpuHooks runner_hooks;

// What a thread needs to run blocks: shared memory, a stack, and the threads' frames or fibers.
typedef struct Runner Runner;

// Makes `*runner`, which starts as NULL, fit for the launch. Returns false if memory runs out.
bool runner_prepare(Runner **runner, const Dispatch *dispatch);
void runner_free(Runner *runner);

// How a runner's turn on its core ended, from the most progress to the least.
typedef enum Turn {
    TURN_LAST,      // no blocks are left
    TURN_NO_MEMORY, // also the last
    TURN_ADVANCED,  // a block has ended, and a later one has paused
    TURN_WORKED,    // the same block has paused again, after some thread ended or made progress
    TURN_WAITED,    // or after none did
    TURN_SPUN,      // or after they did nothing but poll
} Turn;

// A runner is started, and then resumed by the same thread until its last turn.
void runner_start(Runner *runner, const CpuLaunch *launch);
Turn runner_resume(Runner *runner);
// Ends the turn, from a block that may be waiting for another.
void runner_pause(Runner *runner, Turn turn);
