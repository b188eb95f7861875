// The contract between kernels compiled for the cpu device and the runtime that schedules them.
#pragma once

#include <stdint.h>

typedef struct CpuThread CpuThread;

typedef enum CpuBarrier { CPU_BARRIER_COUNT, CPU_BARRIER_AND, CPU_BARRIER_OR, CPU_BARRIER_GRID } CpuBarrier;

typedef enum CpuWarpOp {
    CPU_WARP_SYNC,
    CPU_WARP_SHUFFLE, // `value` of lane `argument`, which generated code derives from the mode and the width
    CPU_WARP_BALLOT,
    CPU_WARP_MATCH,       // the mask of the lanes whose `value` equals this lane's
    CPU_WARP_ACTIVE_MASK, // the lanes that reach this operation together; `argument` names the call site
} CpuWarpOp;

// Only a kernel whose manifest says `needs_fibers` calls these.
typedef struct CpuHooks {
    uint32_t (*barrier)(CpuThread *thread, uint32_t kind, uint32_t predicate);
    uint64_t (*warp)(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument);
    void (*yield)(CpuThread *thread); // from a loop that waits on other threads
} CpuHooks;

struct CpuThread {
    uint32_t thread[3], block[3], block_size[3], grid_size[3];
    char *shared; // aligned to 1024: `fixed_shared_bytes`, then at the next multiple of 1024 the launch-sized
                  // part
    const CpuHooks *hooks;
};

// With `needs_fibers`, a call runs the one thread that `thread` describes. Without, it runs the whole block
// and ignores `thread->thread`. A thread that faults reports through the module's channel (image/fault.h) and
// returns. `slots` is packed as the manifest says.
typedef void CpuEntry(const void *slots, CpuThread *thread);
