// Running one block of a launch on the calling thread.
#pragma once

#include "image/cpu.h"
#include "runtime/check/check.h"
#include "runtime/cpu/grid.h"
#include "runtime/cpu/region.h"

enum { CPU_MAX_SHARED_BYTES = 227 << 10 }; // as much as the roomiest GPU has

typedef struct CpuLaunch {
    const Dispatch *dispatch;
    const void *slots;
    Grid *grid; // of a cooperative launch
    // On the check device, one of these.
    Checker *checker;
    CheckTrial *trial;
} CpuLaunch;

extern const CpuHooks runner_hooks;

// What a thread needs to run blocks: shared memory, a stack, and the threads' frames or fibers.
typedef struct Runner Runner;

// Makes `*runner`, which starts as NULL, fit for the launch. Returns false if memory runs out.
bool runner_prepare(Runner **runner, const Dispatch *dispatch);
void runner_free(Runner *runner);

// Runs the blocks from `first` up to `end`, counted with x innermost. Returns false if memory ran out.
bool runner_run(Runner *runner, const CpuLaunch *launch, uint64_t first, uint64_t end);
