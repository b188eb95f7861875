// How a running kernel reports a failed check. The thread that changes `*claim` from zero fills the record
// and sets `ready` last; every thread that fails then leaves the kernel. Loops that wait on other threads
// leave too once `*claim` is set. The host reads the record only after the kernel has ended, so no fence
// precedes `ready`.
#pragma once

#include <stdint.h>

// The module global that holds an ImageFaultChannel. A foreign host leaves it zero, and a failed check traps.
#define IMAGE_FAULT_SYMBOL "kcc_fault_channel"

typedef struct ImageFault {
    uint64_t module;        // copied from the channel
    int64_t index, extent;  // of a failed index
    int64_t thread[3];      // globalIdx of the logical thread
    uint32_t block_size[3]; // blockDim, as the kernel sees it
    uint32_t kernel, site;  // indices into the manifest
    uint32_t ready;
} ImageFault;

typedef struct ImageFaultChannel {
    uint32_t *claim;    // in the device's own memory, where atomics and polling are cheap
    ImageFault *record; // in memory that the host reads directly
    uint64_t module;    // the runtime's name for this module
} ImageFaultChannel;
