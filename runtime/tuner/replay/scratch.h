// The device memory that trials take in turn for their copies. It is apart from the tensors' pool, so that it
// can go back to the driver by itself. The caller serializes these calls.
#pragma once

#include "runtime/core/device.h"

enum { SCRATCH_MAX_BLOCKS = 8 };

// A zeroed one, given its device, is empty.
typedef struct Scratch {
    kcc_device *device;
    char *base; // the latest of `blocks`
    size_t size, total, refused;
    int count;
    void
        *blocks[SCRATCH_MAX_BLOCKS]; // outgrown ones stay for a while, since to free one waits for the device
    void *event;                     // after its last use
    uint64_t stream;                 // the ordinal of that use's
    int64_t last_use, next_growth;   // times
} Scratch;

// Makes `size` bytes ready for the stream's next work. Returns NULL, or why not.
const char *scratch_prepare(Scratch *scratch, const kcc_stream *stream, size_t size);

// Notes that all that is now on the stream may use it.
void scratch_note(Scratch *scratch, kcc_stream *stream);

bool scratch_is_idle(const Scratch *scratch);

// Waits for its last use, and on a GPU for all kernels. The device must be quiescent.
void scratch_release(Scratch *scratch);
