// The test device, with an empty cache, behind a backend that counts what the tuner does. Kernels really run,
// but their events read a scripted clock, so that the tuner's decisions do not depend on the machine.
#pragma once

#include "image/plan.h"
#include "tests/harness/device.h"
#include "tests/harness/plans.h"

#include <stdatomic.h>

enum { MOST_RANKS = 16 };

// Both candidates of a plan share its rank, and behave alike here.
typedef struct Spy {
    kcc_device *device;
    double general_time;         // of a launch, in seconds
    double ratios[MOST_RANKS];   // each rank's time over that; 1 unless a test says otherwise
    double exact_ratio;          // a further factor for exact candidates; 1 too
    unsigned refused;            // a bit for each rank whose launches fail
    unsigned wrong;              // and for each whose launches silently do nothing
    int refused_loads;           // how many of the next loads of code fail
    double graph_time;           // of any graph
    atomic_bool refuses_general; // launches of general variants fail
    atomic_bool refuses_records; // so do records of events, but for the one that orders streams
    atomic_bool loses_device;    // once the program waits behind the backlog
    atomic_bool is_stalled;      // no event passes, until the program waits behind the backlog
    atomic_bool lingers;         // a stray load takes a while, and counts in `lingering` meanwhile
    atomic_int lingering;
    double clock;
    int last;                    // the candidate that was last launched, or KCC_GENERAL
    int launches[MOST_RANKS];    // of each rank, in trials too
    int all_launches, waits;     // the latter of streams, for events other than the default stream's
    atomic_int variant_launches; // of all candidates
    int timings;                 // the events recorded
    int comparisons;             // one for each trial of a kernel with one output
    int loads, unloads;          // of code
    int variants;                // those that are loaded
    int stray_loads;             // not on the thread that opened the device
} Spy;

extern Spy spy;

// Opens the device with this KCC_TUNE. To open it again keeps the cache, as a second process would.
void spy_open(const char *mode);
void spy_close(void);

// The same with default settings. Otherwise no launch is deferred, so that each is counted when it returns.
void spy_open_deferring(void);

kcc_module *spy_module(const char *source); // in CUDA's dialect, if it has a __global__
kcc_kernel *spy_kernel(const char *source); // the first
kcc_tensor *spy_tensor(kcc_shape shape);    // of ints

// The first kernel, after test_plan_add.
kcc_kernel *spy_planned(const char *source, const char *signature, const char *plan);

// Pins the candidate after `*candidate`, if there is one. Start from KCC_UNPINNED, and launch after each.
bool pin_next(kcc_kernel *kernel, int *candidate);

// The rank of a candidate, or KCC_GENERAL.
int rank_of(int candidate);

// Waits for the kernel's candidates and trials.
kcc_tuning tuning_awaited(kcc_kernel *kernel);
kcc_tuning tuning_of(kcc_kernel *kernel);
const char *explanation_of(kcc_kernel *kernel);

// Launches until tuning has settled, which it soon must.
#define settle(kernel, ...)                                                                                  \
    for (int round_ = 0; !round_ || !tuning_awaited(kernel).settled; round_++) {                             \
        cr_assert_lt(round_, 400, "%s", explanation_of(kernel));                                             \
        assert_ok(kcc_launch(kernel, __VA_ARGS__));                                                          \
    }

// A kernel with several candidates, which adds k * i to each a[i].
typedef struct Ramp {
    kcc_module *module;
    kcc_kernel *kernel;
    kcc_tensor *a;
    int total; // of all the k so far
} Ramp;

enum { RAMP_LENGTH = 1000 };

Ramp ramp_create(void);
void ramp_launch(Ramp *ramp, int k, kcc_stream *stream);
void ramp_settle(Ramp *ramp, int k);

// Launches and waits for the device, with no tuning call, until the launches run this rank.
void ramp_run_until(Ramp *ramp, int rank);

// Every launch so far has run exactly once.
void ramp_check(const Ramp *ramp);
