// A device's part in trials, for replayer.c, which keeps it ready, and replay.c, which uses it.
#pragma once

#include "runtime/tuner/replay/comparison.h"
#include "runtime/tuner/replay/scratch.h"

// Programs overrun their buffers by a little and come to no harm, so a copy has this much room on each side.
// It also keeps the low bits of its address, and so its alignment.
enum { COPY_MARGIN = 1 << 20, COPY_ALIGNMENT = 4096 };

struct Replayer {
    atomic_uint_fast64_t taken_sets; // a bit for each set of tallies that a trial holds
    atomic_bool holds_memory, is_retired;

    pthread_mutex_t lock; // held while a trial is queued; guards what follows
    Scratch scratch;
    Comparator comparator;
    int64_t next_load;   // the time before which a load that failed is not tried again
    FaultLog *fault_log; // of what runs on copies, which takes turns as the scratch memory does
};

// The most scratch memory that a copy of the region takes, with the margin before it.
static inline size_t copy_footprint(const Region *region) {
    return COPY_MARGIN + COPY_ALIGNMENT + region_size(region);
}

// As replay_prepare, under the lock.
const char *replayer_prepare(Replayer *replayer, kcc_stream *stream, const Reach *reach, bool is_rehearsal);
