// What this folder's files share: a device's part in trials, and one trial.
#pragma once

#include "runtime/tuner/replay/comparison.h"
#include "runtime/tuner/replay/replay.h"
#include "runtime/tuner/replay/scratch.h"

// Programs overrun their buffers by a little and come to no harm, so a copy has this much room on each side.
// It also keeps the low bits of its address, and so its alignment.
enum { COPY_MARGIN = 1 << 20, COPY_ALIGNMENT = 4096 };

_Static_assert(TALLY_SETS == 64, "taken_sets has a bit for each");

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

enum { EVENT_BEGIN, EVENT_FIRST, EVENT_SECOND, EVENT_COMPARE, EVENT_END, EVENT_COUNT };
enum { CHALLENGER, INCUMBENT, SIDE_COUNT };

struct Replay {
    kcc_device *device;
    const ImageKernel *image;
    bool challenger_starts, is_rehearsal;
    void *events[EVENT_COUNT];
    LaunchSpan launches[SIDE_COUNT];
    Comparison comparison;
    bool is_on_default_stream, is_exposed;
    ReplayResult result;
};

// Gives the trial this verdict if a step has failed, unless it has one.
void step_check(Replay *replay, kcc_status status, Verdict verdict);
