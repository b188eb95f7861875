// The contract between kernels compiled for the cpu device and the runtime that schedules them.
#pragma once

#include "image/fault.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct CpuThread CpuThread;
typedef struct ProbeSite ProbeSite;

enum { CPU_WARP_SIZE = 32, CPU_MAX_BLOCK_THREADS = 1024, CPU_SHARED_ALIGNMENT = 1024 };

// Declares `lane` as the number of each bit of `mask` in turn.
#define each_lane(lane, mask)                                                                                \
    for (uint32_t lane##_rest = (mask), lane; lane##_rest && (lane = __builtin_ctz(lane##_rest), true);      \
         lane##_rest &= lane##_rest - 1)

typedef enum CpuBarrier { CPU_BARRIER_COUNT, CPU_BARRIER_AND, CPU_BARRIER_OR, CPU_BARRIER_GRID } CpuBarrier;

typedef enum CpuWarpOp {
    CPU_WARP_SYNC,
    CPU_WARP_SHUFFLE, // `value` of lane `argument`, which generated code derives from the mode and the width
    CPU_WARP_BALLOT,
    CPU_WARP_MATCH,       // the mask of the lanes whose `value` equals this lane's
    CPU_WARP_ACTIVE_MASK, // the lanes that reach this operation together; `argument` names the call site
} CpuWarpOp;

// The runtime's functions that a kernel calls. Only a kernel with `needs_fibers` calls the first three.
typedef struct CpuHooks {
    uint32_t (*barrier)(CpuThread *thread, uint32_t kind, uint32_t predicate);
    uint64_t (*warp)(CpuThread *thread, uint32_t op, uint32_t mask, uint64_t value, uint32_t argument);
    void (*yield)(CpuThread *thread); // from a loop that waits on other threads
    // Page-aligned memory for the frames that hold the threads' live values across a barrier, where there are
    // no fibers. NULL if memory has run out: the block then returns at once.
    void *(*reserve)(CpuThread *thread, uint64_t size);
    // On the check device (image/probe.h). Bit i of `lanes` stands for the thread that is i further in x than
    // `thread`, and selects `values[i]`. `stride` is the difference between neighbouring threads' values, or
    // PROBE_SCATTERED. Returns nonzero if those threads must leave the kernel.
    uint32_t (*probe)(CpuThread *thread, const ProbeSite *site, uint32_t lanes, const uint64_t *values,
                      uint64_t first, uint64_t second, int64_t stride);
} CpuHooks;

struct CpuThread {
    uint32_t thread[3], block[3], block_size[3], grid_size[3];
    // `fixed_shared_bytes`, and then the launch-sized part. Both are aligned to CPU_SHARED_ALIGNMENT.
    char *shared;
    const CpuHooks *hooks;
    const ImageFaultChannel *channel; // the launch's
    bool made_progress;               // a fiber sets this if it has done more than spin since it last yielded

    // The rest is for the check device. Most reads are from tensors that nobody writes, and call no probe if
    // they lie within `read_only_bytes` of their parameter's address.
    const uint64_t *read_only_bytes; // by parameter
    uint64_t *probe_results;         // by lane, of the last probe; the kernel zeroes them again
    void *check_block;               // the checker's state for the running block
    uint32_t *abort_flag;            // in a speculative run, a fault sets this in place of a report
};

// The thread's number within its block, with x innermost.
static inline uint32_t thread_number(const CpuThread *thread) {
    const uint32_t *at = thread->thread, *size = thread->block_size;
    return at[0] + size[0] * (at[1] + size[1] * at[2]);
}

// With `needs_fibers`, a call runs the one thread that `thread` describes. Without, it runs the whole block
// and ignores `thread->thread`. A thread that faults reports through its `channel` and returns. `slots` is
// packed as the manifest says.
typedef void CpuEntry(const void *slots, CpuThread *thread);

// The object that a kernel's symbol points to.
typedef struct CpuKernel {
    CpuEntry *entry;
    uint64_t stack_bytes; // at most, for one call, not counting the hooks and the C library
    uint64_t array_bytes; // the part of those that holds local arrays, and so is likely to be touched
} CpuKernel;
