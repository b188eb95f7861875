// The end of a trial: its times, its faults, and what the comparison found.
#include "runtime/tuner/replay/state.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void replay_conclude(Replay *replay, Verdict verdict, const char *format, ...) PRINTF_LIKE(3, 4);
static void replay_conclude(Replay *replay, Verdict verdict, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(replay->result.reason, sizeof replay->result.reason, format, arguments);
    va_end(arguments);
    replay->result.verdict = verdict;
}

void step_check(Replay *replay, kcc_status status, Verdict verdict) {
    if (status != KCC_OK && !replay->result.verdict) replay_conclude(replay, verdict, "%s", kcc_last_error());
}

static kcc_status times_read(Replay *replay) {
    static const double finest = 1e-9;
    double steps[EVENT_END], whole = 0;
    for (int i = 0; i < EVENT_END; i++) {
        TRY(replay->device->backend->event_elapsed(replay->device, replay->events[i], replay->events[i + 1],
                                                   &steps[i]));
        whole += steps[i] = fmax(steps[i] / 1e3, finest);
    }
    ReplayResult *result = &replay->result;
    result->challenger_seconds = steps[replay->challenger_starts ? EVENT_FIRST : EVENT_SECOND];
    result->incumbent_seconds = steps[replay->challenger_starts ? EVENT_SECOND : EVENT_FIRST];
    result->cost = replay->is_rehearsal ? whole : whole - result->incumbent_seconds;
    return KCC_OK;
}

// Other streams, and whoever else has its address, may rightly have written other parts of the real memory,
// such as those between a view's rows. A rehearsal never compares that memory.
static void findings_judge(Replay *replay, const Findings *findings) {
    bool has_other_streams = replay->device->stream_count > !replay->is_on_default_stream;
    bool is_doubtful = (has_other_streams || replay->is_exposed) && !replay->is_rehearsal;
    if (findings->region && !is_doubtful)
        replay_conclude(replay, VERDICT_DIFFERED, "its '%s' differs at byte %zu",
                        replay->image->parameters.items[findings->region->parameter].name, findings->offset);
    else
        replay->result.verdict = findings->region || findings->has_gaps ? VERDICT_INCOMPLETE : VERDICT_AGREED;
}

static kcc_status replay_judge(Replay *replay, bool wait) {
    kcc_device *device = replay->device;
    bool done = false;
    TRY(device->backend->event_query(device, replay->events[EVENT_END], wait, &done));
    if (!done) return KCC_OK;
    TRY(times_read(replay));
    Fault fault;
    if (span_find_fault(replay->launches[INCUMBENT], &fault)) return fail(fault.status, "%s", fault.message);
    if (span_find_fault(replay->launches[CHALLENGER], &fault)) {
        bool is_own = fault.status == KCC_ERROR_FAULT && !fault.is_several;
        replay_conclude(replay, is_own ? VERDICT_DIFFERED : VERDICT_VOID, "it alone failed a check: %s",
                        fault.message);
        return KCC_OK;
    }
    Findings findings;
    TRY(comparison_read(&replay->comparison, device, &findings));
    findings_judge(replay, &findings);
    return KCC_OK;
}

ReplayResult replay_poll(Replay *replay, bool wait) {
    if (replay->result.verdict) return replay->result;
    char *message = error_set_aside();
    step_check(replay, replay_judge(replay, wait), VERDICT_VOID);
    error_put_back(message);
    return replay->result;
}

// The next trial with this set of tallies follows this one, as it does in the scratch memory.
void replay_free(Replay *replay) {
    if (!replay) return;
    for (int i = 0; i < EVENT_COUNT; i++)
        if (replay->events[i]) replay->device->backend->event_destroy(replay->device, replay->events[i]);
    replay->device->replayer->taken_sets &= ~(UINT64_C(1) << replay->comparison.set);
    free(replay);
}
