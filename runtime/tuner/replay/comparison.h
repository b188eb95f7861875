// Compares a trial's two results on the device, and says whether they agree. docs/tuning.md gives the rule.
#pragma once

#include "runtime/tuner/replay/reach.h"
#include "runtime/tuner/replay/tally.h"

// The compare kernel on one device. A zeroed one is not loaded.
typedef struct Comparator {
    Function function;
    Tally *tallies; // on the device: a set for each trial, with one for each region
} Comparator;

// The device must be quiescent. It keeps the code until it closes.
kcc_status comparator_load(Comparator *comparator, kcc_device *device);

typedef struct Comparison {
    const Comparator *comparator;
    int set;
    bool is_unordered;
    uint32_t count;
    Region regions[REACH_MAX_REGIONS];
} Comparison;

// An output that the kernel never reads is filled with poison, and not copied. A program that repeats a
// launch has the right results there already, so on a copy a variant that wrote nothing would agree.
static inline bool region_is_poisoned(const Region *region) { return !(region->accesses & IMAGE_READS); }

// Queues the comparison of each region's two copies. A NULL `theirs` stands for the real memory.
kcc_status comparison_queue(const Comparison *comparison, kcc_stream *stream, FaultLog *fault_log,
                            char *const *ours, char *const *theirs);

typedef struct Findings {
    bool has_gaps;        // poison is left where the real memory has none
    const Region *region; // the first that differs, or NULL
    size_t offset;        // of its first difference
} Findings;

// For when the stream has passed the comparison.
kcc_status comparison_read(const Comparison *comparison, kcc_device *device, Findings *findings);
