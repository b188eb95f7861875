// Holds back a thread that launches far ahead of the device, so that its later launches can still change
// variant. Every wait is bounded, since the stream may be waiting for the host.
#pragma once

#include "runtime/stream/stream.h"

// A zeroed one, given its lock, is ready.
typedef struct Pacer {
    pthread_mutex_t lock;      // whoever finds it taken goes on unpaced
    const kcc_stream *stream;  // the one that is paced; only ever compared
    void *markers[2], *probe;  // events; the markers take turns
    unsigned marked;           // how many have been recorded on this stream
    double unmarked, works[2]; // the seconds of work after the last marker, and before each
    int timeouts;              // in a row
    int64_t dry_at;            // when the device may run out of the work that was paced
    _Atomic int64_t paused_until;
    _Atomic int64_t held; // for how long the program was held since it last waited
} Pacer;

// Whether the program has lately lost time by being held.
bool pacer_is_paused(const Pacer *pacer);

// Waits for the event `stop`, about `seconds` after `start`; or zero if that is not known.
void pacer_await(Pacer *pacer, kcc_stream *stream, void *start, void *stop, double seconds);

// Follows a launch of about `seconds`, and waits until little work is outstanding. `is_first` says that it is
// the first of its kind to be paced.
void pacer_follow(Pacer *pacer, kcc_stream *stream, double seconds, bool is_first);

// Waits for all that is on the stream, as loading code would with no bound. False if it gave up.
bool pacer_drain(Pacer *pacer, kcc_stream *stream);

// For when the program is about to wait for the stream. Returns the seconds that it has lost by being held.
double pacer_audit(Pacer *pacer, kcc_stream *stream);

void pacer_free(Pacer *pacer, kcc_device *device);
