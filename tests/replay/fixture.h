// Makes a trial of every launch, in the tuner's place. Each kernel has an int parameter named `flaw`. The
// program passes zero, and the challenger is the same code with another value.
#pragma once

#include "runtime/tuner/replay/replay.h"
#include "tests/harness/device.h"

typedef struct NextTrial {
    int flaw;
    bool challenger_starts, is_rehearsal;
} NextTrial;

extern NextTrial next_trial;

// Of the latest launch.
extern const char *trial_refusal;
extern Replay *trial_replay;

// The first kernel of the source. The check device, which is never tuned, skips the test.
kcc_kernel *trial_kernel(const char *source);
kcc_tensor *trial_tensor(kcc_type type, int64_t count);
kcc_tensor *trial_slice(const kcc_tensor *tensor, int64_t begin, int64_t end);

// Waits for the latest trial, frees it, and keeps its result.
ReplayResult trial_await(void);
extern ReplayResult trial_result;

// Launches with this flaw in both orders, and expects the verdict of each.
#define trials_expect(expected, with_flaw, ...)                                                              \
    for (int order_ = 0; order_ < 2; order_++) {                                                             \
        next_trial.flaw = with_flaw;                                                                         \
        next_trial.challenger_starts = order_;                                                               \
        assert_ok(kcc_launch(__VA_ARGS__));                                                                  \
        Verdict given_ = trial_await().verdict;                                                              \
        cr_assert_eq(given_, expected, "flaw %d has verdict %d: %s", with_flaw, given_,                      \
                     trial_result.reason);                                                                   \
    }

#define THREADS(count) KCC_CONFIG(.threads = {count})
