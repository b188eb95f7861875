// One trial by replay. The challenger runs on a copy of what the launch may write and the incumbent on the
// real memory, and the device compares the two. All of it is in stream order, so nothing waits, and the
// program sees only the incumbent's results. In a rehearsal the incumbent runs on a copy too.
//
// These may be called on any thread. They take no lock of the tuner's, and leave kcc_last_error alone unless
// they return a failure.
#pragma once

#include "runtime/tuner/replay/reach.h"

typedef struct Replay Replay;

// One way to run a launch.
typedef struct Contender {
    Dispatch dispatch;
    Unit *unit;        // of a variant; NULL for the general one
    const void *slots; // the launch's own, then the variant's extra arguments
} Contender;

typedef struct ReplayRequest {
    const Reach *reach; // with no refusal
    Contender challenger, incumbent;
    bool challenger_starts;
    bool is_rehearsal;
} ReplayRequest;

typedef enum Verdict {
    VERDICT_PENDING,
    VERDICT_AGREED,
    // The times hold, but the challenger left part of an output unwritten, or what differed may be others'
    // work. Only a rehearsal, which never gives this verdict, can tell whether it agrees.
    VERDICT_INCOMPLETE,
    VERDICT_DIFFERED,
    VERDICT_UNFIT, // the challenger could not be launched
    VERDICT_VOID,  // the incumbent faulted, or the trial itself failed
} Verdict;

typedef struct ReplayResult {
    Verdict verdict;
    double challenger_seconds, incumbent_seconds;
    double cost;      // the seconds that the stream spent on anything but the program's own launch
    char reason[256]; // for the last three verdicts, such as "its 'out' differs at byte 1024"
} ReplayResult;

// About how many seconds a trial spends copying and comparing.
double replay_overhead(const kcc_device *device, const Reach *reach, bool is_rehearsal);

// Gets a trial's scratch memory and code ready, or returns a literal that says why none can start on this
// stream just now. A device's first call loads code, which on a GPU waits for all that is queued.
const char *replay_prepare(kcc_stream *stream, const Reach *reach, bool is_rehearsal);

// Queues a trial, and returns the status of the program's launch, which it makes whatever else fails.
// `*replay` is NULL if no trial could start. A rehearsal makes no launch for the program.
kcc_status replay_start(Launch *launch, const ReplayRequest *request, Replay **replay);

ReplayResult replay_poll(Replay *replay, bool wait);

// Does not wait, even for a pending trial. Takes NULL too.
void replay_free(Replay *replay);

// Says that no more trials are expected. The scratch memory is freed now if it is idle, or else at a wait.
void replay_retire(kcc_device *device);

// Queues the launch as the program's own, with the contender's code. Its extra arguments stay in the slots.
kcc_status contender_submit(const Contender *contender, Launch *launch);
