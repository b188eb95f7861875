// A CUDA driver of any age, with one GPU that runs nothing and has no memory pools.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct Mock {
    int version;                // set before kcc's first call: 12020 for CUDA 12.2
    int arch;                   // likewise: 52 for sm_52
    int failure;                // what waiting for a stream returns
    int allocations;            // of device memory, not yet freed
    int modules;                // ever loaded
    atomic_bool is_stalled;     // streams make no progress
    atomic_int impatient;       // a thread that finds no event passed, while others' queries block; or zero
    atomic_bool is_capturing;   // another library captures a blocking stream
    atomic_int capture_queries; // that have found it doing so
    atomic_int launches;
} Mock;

extern Mock mock;

// How many contexts this thread has pushed and not popped.
int mock_context_depth(void);

typedef enum MockPeers {
    PEERS_ALIVE,
    PEERS_ABSENT,  // calls stay in progress
    PEERS_SILENT,  // operations stall
    PEERS_CUT_OFF, // they stall, and NCCL notices
} MockPeers;

typedef struct MockNccl {
    _Atomic MockPeers peers;
    atomic_int communicators, aborts;
} MockNccl;

extern MockNccl mock_nccl;
