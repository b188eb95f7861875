// A launch that was recorded in a graph before its tuning had settled: with its command's slots, all that the
// tuner needs to make it again.
#pragma once

#include "runtime/tuner/variant.h"

struct RecordedLaunch {
    Instance *instance;
    LaunchSignature signature;
    Dispatch general;
    size_t extra_shared;
};

// Queues it as if the program had launched it. The caller tracks the use of its tensors and its module.
kcc_status recorded_launch_submit(const RecordedLaunch *recorded, const void *slots, kcc_stream *stream,
                                  bool *is_settled);

// The variant that leads, whose unit the caller releases, and how to launch it.
Variant recorded_launch_leader(const RecordedLaunch *recorded, const void *slots, Dispatch *dispatch);
