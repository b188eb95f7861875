// Events are made on first use, and then reused.
#include "runtime/tuner/trials.h"

#include <math.h>

enum { START, STOP };

static Trial *trials_at(TrialQueue *trials, unsigned index) {
    return &trials->ring[(trials->first + index) % MAX_TRIALS];
}

void trials_begin(TrialQueue *trials, Pairing pairing) {
    if (!trials->count) trials->first = 0;
    Trial *trial = trials_at(trials, trials->count++);
    trial->pairing = pairing;
    trial->queued = 0;
}

Trial *trials_open(TrialQueue *trials) {
    Trial *last = trials->count ? trials_at(trials, trials->count - 1) : NULL;
    return last && last->queued < 2 ? last : NULL;
}

int trial_next_candidate(const Trial *trial) {
    return trial->pairing.challenger_starts == (trial->queued == 0) ? trial->pairing.challenger
                                                                    : trial->pairing.incumbent;
}

void trials_cancel_open(TrialQueue *trials, Statistics *statistics) {
    statistics_cancel(statistics, trials_open(trials)->pairing);
    trials->count--;
}

static bool event_ready(kcc_device *device, void **event) {
    return *event || device->backend->event_create(device, true, event) == KCC_OK;
}

static bool event_record(kcc_stream *stream, void *event) {
    return stream_submit(stream, &(Command){COMMAND_RECORD, .native = event}) == KCC_OK;
}

kcc_status trials_launch(TrialQueue *trials, Statistics *statistics, Variant variant, Launch *launch) {
    Trial *trial = trials_open(trials);
    void **events = trial->events[trial->queued];
    bool is_timed = event_ready(trials->device, &events[START]) &&
                    event_ready(trials->device, &events[STOP]) && event_record(launch->stream, events[START]);
    FaultLog *fault_log = launch->stream->fault_log;
    uint64_t before = fault_log->issued;
    kcc_status status = variant_submit(variant, launch);
    trial->launches[trial->queued] = (LaunchSpan){fault_log, before + 1, .last = fault_log->issued};
    if (status == KCC_OK && is_timed && event_record(launch->stream, events[STOP]))
        trial->queued++;
    else
        trials_cancel_open(trials, statistics);
    return status;
}

// Zero while the launch is still to finish, and NAN if its time cannot be had.
static double launch_seconds(kcc_device *device, void *const events[2], bool wait) {
    static const double finest = 1e-9;
    bool done = false;
    double milliseconds = 0;
    if (device->backend->event_query(device, events[STOP], wait, &done) != KCC_OK) return NAN;
    if (!done) return 0;
    if (device->backend->event_elapsed(device, events[START], events[STOP], &milliseconds) != KCC_OK)
        return NAN;
    return fmax(milliseconds / 1e3, finest);
}

void trials_collect(TrialQueue *trials, Statistics *statistics, bool wait) {
    for (; trials->count && trials_at(trials, 0)->queued == 2; trials->count--) {
        const Trial *trial = trials_at(trials, 0);
        double second = launch_seconds(trials->device, trial->events[1], wait);
        double first = second == 0 ? 0 : launch_seconds(trials->device, trial->events[0], wait);
        if (first == 0) return;
        bool starts = trial->pairing.challenger_starts;
        // A launch that faults stops short, and would seem fast.
        Fault fault;
        if (isnan(first + second) || span_find_fault(trial->launches[0], &fault) ||
            span_find_fault(trial->launches[1], &fault))
            statistics_cancel(statistics, trial->pairing);
        else
            statistics_score(statistics, trial->pairing, starts ? first : second, starts ? second : first);
        trials->first = (trials->first + 1) % MAX_TRIALS;
    }
}

void trials_free(TrialQueue *trials) {
    for (const Trial *trial = trials->ring; trial < trials->ring + MAX_TRIALS; trial++)
        for (int i = 0; i < 4; i++)
            if (trial->events[i / 2][i % 2])
                trials->device->backend->event_destroy(trials->device, trial->events[i / 2][i % 2]);
}
