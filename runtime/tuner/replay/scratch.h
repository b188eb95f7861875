// The device memory that trials take in turn for their copies. It is apart from the tensors' pool, so that it
// can go back to the driver by itself. The caller serializes these calls.
#pragma once

#include "runtime/core/device.h"

enum { SCRATCH_MAX_BLOCKS = 8 };

// A zeroed one, given its device, is empty.
typedef struct Scratch {
    kcc_device *device;
    int count;
    MemoryBlock blocks[SCRATCH_MAX_BLOCKS]; // the last is in use; trials under way may still need the rest
    void *event;                            // after its last use
    uint64_t stream;                        // the ordinal of that use's
    int64_t last_wanted;
    size_t refused;     // a size for which there was no room,
    int64_t next_retry; // and the time before which none so large is asked for again
} Scratch;

static inline const MemoryBlock *scratch_block(const Scratch *scratch) {
    return &scratch->blocks[scratch->count - 1];
}

// Makes `size` bytes ready for the stream's next work. Returns NULL, or why not.
const char *scratch_prepare(Scratch *scratch, const kcc_stream *stream, size_t size);

// Notes that all that is now on the stream may use it.
void scratch_note(Scratch *scratch, kcc_stream *stream);

bool scratch_is_idle(const Scratch *scratch);

// Waits for its last use.
void scratch_release(Scratch *scratch);
