// --time, --explain and --show, which launch the kernel again and again. Each launch starts from the same
// tensors.
#pragma once

#include "cli/run/call.h"

typedef struct Timing {
    const Call *call;
    kcc_tensor **originals; // of the writable tensors
    kcc_event *start, *stop;
} Timing;

// Call it before the first launch.
Timing timing_begin(const Call *call);

// Launches until the tuner has made its choice. A terminal sees the progress.
void timing_tune(const Timing *timing);

void timing_print_explanation(const Timing *timing);
void timing_print_code(const Timing *timing, kcc_code code);
void timing_print_median(const Timing *timing);
