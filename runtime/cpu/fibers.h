// A block whose threads wait for each other, as fibers on one core.
#pragma once

#include "runtime/cpu/block.h"

typedef struct Fibers Fibers;

// NULL if memory runs out.
Fibers *fibers_create(uint32_t capacity);
void fibers_free(Fibers *fibers);

// `block` describes the block; its `thread` and `hooks` are set for each fiber.
void fibers_run(Fibers *fibers, CpuEntry *entry, const void *slots, const CpuThread *block,
                GridBarrier *grid);
