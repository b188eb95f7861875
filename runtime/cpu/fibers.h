// A block whose threads wait for each other, as fibers on one core.
#pragma once

#include "runtime/cpu/block.h"

typedef struct Fibers Fibers;

// NULL if memory runs out.
Fibers *fibers_create(uint32_t capacity);
void fibers_free(Fibers *fibers);

// `block` describes the block; its `thread` is set for each fiber.
void fibers_run(Fibers *fibers, CpuEntry *entry, const void *slots, const CpuThread *block, Grid *grid);

// For CpuHooks.
uint32_t fiber_barrier(CpuThread *thread, uint32_t kind, uint32_t predicate);
uint64_t fiber_warp(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument);
void fiber_yield(CpuThread *thread);
