// Holds back a thread that launches far ahead of the device, so that its later launches can still change
// variant. Every wait is bounded, since the stream may be waiting for the host.
#pragma once

#include "runtime/tuner/tuner.h"

enum { PACER_MARKERS = 3 };

// A zeroed one, given its lock, is ready.
typedef struct Pacer {
    pthread_mutex_t lock;                  // whoever finds it taken goes on unpaced
    const kcc_stream *stream;              // the one that is paced; only ever compared
    void *markers[PACER_MARKERS], *probe;  // events; the markers are newest first
    int outstanding;                       // the markers that have not been seen to pass
    double unmarked, works[PACER_MARKERS]; // the seconds of work after the newest marker, and before each
    int timeouts;                          // in a row
    int64_t dry_at;                        // when the device may run out of the work that was paced
    _Atomic int64_t paused_until;
    _Atomic int64_t held; // for how long the program was held since it last waited
} Pacer;

// Whether the program has lately lost time by being held.
bool pacer_is_paused(const Pacer *pacer);

// For a program that has asked to wait, and so has lost nothing by being held. On a GPU that others keep
// busy, no code can be loaded during a pause.
static inline void pacer_resume(Pacer *pacer) { pacer->paused_until = pacer->held = 0; }

// Waits for the event `stop`, about `seconds` after `start`; or zero if that is not known.
void pacer_await(Pacer *pacer, Hold *hold, void *start, void *stop, double seconds);

// Precedes a launch, and waits until little work is outstanding. `is_first` says that it is the first of its
// kind to be paced.
void pacer_admit(Pacer *pacer, Hold *hold, bool is_first);

// Follows a launch of about `seconds`.
void pacer_follow(Pacer *pacer, kcc_stream *stream, double seconds);

// Waits for all that is on the stream, as loading code would with no bound. False if it gave up.
bool pacer_drain(Pacer *pacer, Hold *hold);

// For when the program is about to wait for the stream. Returns the seconds that it has lost by being held.
double pacer_audit(Pacer *pacer, kcc_stream *stream);

void pacer_free(Pacer *pacer, kcc_device *device);
