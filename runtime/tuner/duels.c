// Events are made on first use, and then reused.
#include "runtime/tuner/duels.h"

#include <math.h>

enum { START, STOP };

static Duel *duels_at(Duels *duels, unsigned index) {
    return &duels->ring[(duels->first + index) % MAX_DUELS];
}

void duels_begin(Duels *duels, Match match) {
    if (!duels->count) duels->first = 0;
    Duel *duel = duels_at(duels, duels->count++);
    duel->match = match;
    duel->legs = 0;
}

Duel *duels_open(Duels *duels) {
    Duel *last = duels->count ? duels_at(duels, duels->count - 1) : NULL;
    return last && last->legs < 2 ? last : NULL;
}

int duel_next(const Duel *duel) {
    return duel->match.challenger_starts == (duel->legs == 0) ? duel->match.challenger : duel->match.rival;
}

void duels_annul_open(Duels *duels, Standings *standings) {
    standings_annul(standings, duels_open(duels)->match);
    duels->count--;
}

static bool event_ready(kcc_device *device, void **event) {
    return *event || device->backend->event_create(device, true, event) == KCC_OK;
}

static bool event_record(kcc_stream *stream, void *event) {
    return stream_submit(stream, &(Command){COMMAND_RECORD, .native = event}) == KCC_OK;
}

kcc_status duels_launch(Duels *duels, Standings *standings, Variant variant, Launch *launch) {
    Duel *duel = duels_open(duels);
    void **events = duel->events[duel->legs];
    bool is_timed = event_ready(duels->device, &events[START]) && event_ready(duels->device, &events[STOP]) &&
                    event_record(launch->stream, events[START]);
    FaultLog *fault_log = launch->stream->fault_log;
    uint64_t before = fault_log->issued;
    kcc_status status = variant_submit(variant, launch);
    duel->launches[duel->legs] = (LaunchSpan){fault_log, before + 1, .last = fault_log->issued};
    if (status == KCC_OK && is_timed && event_record(launch->stream, events[STOP]))
        duel->legs++;
    else
        duels_annul_open(duels, standings);
    return status;
}

// Zero while the launch is still to finish, and NAN if its time cannot be had.
static double leg_seconds(kcc_device *device, void *const events[2], bool wait) {
    static const double finest = 1e-9;
    bool done = false;
    double milliseconds = 0;
    if (device->backend->event_query(device, events[STOP], wait, &done) != KCC_OK) return NAN;
    if (!done) return 0;
    if (device->backend->event_elapsed(device, events[START], events[STOP], &milliseconds) != KCC_OK)
        return NAN;
    return fmax(milliseconds / 1e3, finest);
}

void duels_harvest(Duels *duels, Standings *standings, bool wait) {
    for (; duels->count && duels_at(duels, 0)->legs == 2; duels->count--) {
        const Duel *duel = duels_at(duels, 0);
        double second = leg_seconds(duels->device, duel->events[1], wait);
        double first = second == 0 ? 0 : leg_seconds(duels->device, duel->events[0], wait);
        if (first == 0) return;
        bool starts = duel->match.challenger_starts;
        // A launch that faults stops short, and would seem fast.
        Fault fault;
        if (isnan(first + second) || span_find_fault(duel->launches[0], &fault) ||
            span_find_fault(duel->launches[1], &fault))
            standings_annul(standings, duel->match);
        else
            standings_score(standings, duel->match, starts ? first : second, starts ? second : first);
        duels->first = (duels->first + 1) % MAX_DUELS;
    }
}

void duels_free(Duels *duels) {
    for (const Duel *duel = duels->ring; duel < duels->ring + MAX_DUELS; duel++)
        for (int i = 0; i < 4; i++)
            if (duel->events[i / 2][i % 2])
                duels->device->backend->event_destroy(duels->device, duel->events[i / 2][i % 2]);
}
