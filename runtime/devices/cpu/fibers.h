// A block whose threads wait for each other, as fibers on one core.
#pragma once

#include "runtime/devices/cpu/block.h"

typedef struct Fibers Fibers;

typedef struct FiberWork {
    CpuEntry *entry;
    const void *slots;
    Runner *runner;
    Grid *grid;
    char *stacks; // one for each thread
    size_t stack_bytes;
} FiberWork;

// From malloc, or NULL.
Fibers *fibers_create(void);

// `block` describes the block; its `thread` is set for each fiber.
void fibers_run(Fibers *fibers, const FiberWork *work, const CpuThread *block);

// For CpuHooks.
uint32_t fiber_barrier(CpuThread *thread, uint32_t kind, uint32_t predicate);
uint64_t fiber_warp(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument);
void fiber_yield(CpuThread *thread);
