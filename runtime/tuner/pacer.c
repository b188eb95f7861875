// Holding a thread costs nothing while the device has work, unless the program had work of its own to do
// meanwhile. So after a short allowance its launches are deferred, and the backlog's feeder is held in its
// place. Where they cannot be, a loss shows later, when the device is found idle.
#include "runtime/tuner/pacer.h"

#include "runtime/launch/launch.h"

#include <sched.h>
#include <time.h>

// Times, in nanoseconds.
enum {
    PATIENCE = 100000000,        // for work ahead in the stream
    EXPOSED_PATIENCE = 10000000, // the same, where others' work may be there, and may wait for the host
    RUNNING_PATIENCE = 2000000000,
    PROBE_PATIENCE = 100000, // an idle stream passes an event sooner
    ALLOWANCE = 200000,      // of all the holds since the program last waited; a few times a thread's start
    SLACK = 1000000,
    NAP = 50000,
};

enum { MOST_TIMEOUTS = 4, PAUSE_FACTOR = 100 };

// In seconds of work: between markers, and what keeps the device busy until the host has queued more.
static const double marker_gap = 1e-3, ample_work = 4e-3;

static int64_t nanoseconds(double seconds) { return (int64_t)(seconds * 1e9); }

bool event_mark(kcc_stream *stream, void **event) {
    kcc_device *device = stream->object.device;
    return (*event || device->backend->event_create(device, true, event) == KCC_OK) &&
           stream_submit(stream, &(Command){COMMAND_RECORD, .native = *event}) == KCC_OK;
}

// So has one that cannot be asked.
static bool event_has_passed(kcc_device *device, void *event) {
    bool done = false;
    return device->backend->event_query(device, event, false, &done) != KCC_OK || done;
}

// A wait that ends this way says nothing about the stream, so it is no timeout.
static bool hold_is_over(const Hold *hold) {
    return hold->is_cut || backlog_is_hurried(&hold->stream->object.device->backlog, hold->stream);
}

// A nap can take far longer than asked. But on the cpu, a thread that spins takes a core from the kernels.
static bool event_poll(const Hold *hold, void *event, int64_t deadline) {
    kcc_device *device = hold->stream->object.device;
    while (!event_has_passed(device, event)) {
        if (system_nanoseconds() > deadline || hold_is_over(hold)) return false;
        if (device->info.is_gpu)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = NAP}, NULL);
    }
    return true;
}

static bool hold_poll(Pacer *pacer, Hold *hold, void *event, int64_t patience) {
    kcc_device *device = hold->stream->object.device;
    int64_t begun = system_nanoseconds(), allowance = ALLOWANCE - pacer->held;
    bool has_passed =
        hold->launch && event_poll(hold, event, begun + (allowance < patience ? allowance : patience));
    hold->is_cut =
        !has_passed && hold->launch && !tuning_is_immediate(device) && launch_may_defer(hold->launch);
    if (!has_passed && !hold_is_over(hold)) has_passed = event_poll(hold, event, begun + patience);
    if (!backlog_hides_waits(&device->backlog)) pacer->held += system_nanoseconds() - begun;
    return has_passed;
}

// Pauses for so long that such losses add up to little.
static void pacer_lose(Pacer *pacer, int64_t now, int64_t lost) {
    pacer->paused_until = now + PAUSE_FACTOR * lost;
    pacer->held = 0;
    pacer->timeouts = 0;
    pacer->outstanding = 0;
}

// A kernel that has started will end without the host, so it is worth a longer wait. `start` may be NULL.
static bool pacer_hold(Pacer *pacer, Hold *hold, void *start, void *stop, double seconds) {
    kcc_device *device = hold->stream->object.device;
    int64_t patience = hold->stream->is_exposed || !device->info.is_gpu ? EXPOSED_PATIENCE : PATIENCE;
    bool has_passed = hold_poll(pacer, hold, stop, patience + nanoseconds(2 * seconds));
    if (!has_passed && !hold_is_over(hold) && start && event_has_passed(device, start))
        has_passed = hold_poll(pacer, hold, stop, RUNNING_PATIENCE);
    if (hold_is_over(hold)) return false;
    pacer->timeouts = has_passed ? 0 : pacer->timeouts + 1;
    if (pacer->timeouts == MOST_TIMEOUTS) pacer_lose(pacer, system_nanoseconds(), patience);
    return has_passed;
}

bool pacer_is_paused(const Pacer *pacer) { return system_nanoseconds() < pacer->paused_until; }

// Launches on several streams may be meant to overlap, so only a run of them on one is paced.
static bool pacer_enter(Pacer *pacer, kcc_stream *stream) {
    if (pthread_mutex_trylock(&pacer->lock) != 0) return false;
    if (pacer->stream != stream) {
        pacer->stream = stream;
        pacer->outstanding = 0;
        pacer->unmarked = 0;
        pacer->held = 0;
    }
    if (!pacer_is_paused(pacer)) return true;
    pthread_mutex_unlock(&pacer->lock);
    return false;
}

// Once that wait is over, the device may run dry through no fault of the program's.
void pacer_await(Pacer *pacer, Hold *hold, void *start, void *stop, double seconds) {
    if (hold_is_over(hold) || !pacer_enter(pacer, hold->stream)) return;
    if (device_is_quiescent(hold->stream->object.device)) (void)pacer_hold(pacer, hold, start, stop, seconds);
    pacer->outstanding = 0;
    pacer->dry_at = system_nanoseconds();
    pthread_mutex_unlock(&pacer->lock);
}

// The most that the program can have lost, if the device is now idle.
static int64_t pacer_idle_loss(const Pacer *pacer, int64_t now) {
    int64_t idle = now - pacer->dry_at - SLACK;
    return idle < pacer->held ? idle : pacer->held;
}

static double pacer_work(const Pacer *pacer) {
    double work = pacer->unmarked;
    for (int i = 0; i < pacer->outstanding; i++) work += pacer->works[i];
    return work;
}

// A gap before the first launch of a kind is more likely a new phase of the program, after a wait that kcc
// did not see.
void pacer_admit(Pacer *pacer, Hold *hold, bool is_first) {
    if (hold_is_over(hold) || !pacer_enter(pacer, hold->stream)) return;
    kcc_device *device = hold->stream->object.device;
    if (is_first) pacer->held = 0;
    int64_t now = system_nanoseconds(), lost = pacer_idle_loss(pacer, now);
    int ahead = pacer->works[0] >= ample_work ? 1 : 2;
    if (lost > 0 && pacer->outstanding && event_has_passed(device, pacer->markers[0]))
        pacer_lose(pacer, now, lost);
    else if (pacer->outstanding > ahead && device_is_quiescent(device) &&
             pacer_hold(pacer, hold, NULL, pacer->markers[ahead], pacer_work(pacer)))
        pacer->outstanding = ahead;
    pthread_mutex_unlock(&pacer->lock);
}

static void pacer_mark(Pacer *pacer, kcc_stream *stream) {
    if (!event_mark(stream, &pacer->markers[PACER_MARKERS - 1])) return;
    void *newest = pacer->markers[PACER_MARKERS - 1];
    for (int i = PACER_MARKERS - 1; i > 0; i--) {
        pacer->markers[i] = pacer->markers[i - 1];
        pacer->works[i] = pacer->works[i - 1];
    }
    pacer->markers[0] = newest;
    pacer->works[0] = pacer->unmarked;
    pacer->unmarked = 0;
    pacer->outstanding += pacer->outstanding < PACER_MARKERS;
}

void pacer_follow(Pacer *pacer, kcc_stream *stream, double seconds) {
    if (!pacer_enter(pacer, stream)) return;
    pacer->unmarked += seconds;
    if (pacer->unmarked >= marker_gap && device_is_quiescent(stream->object.device))
        pacer_mark(pacer, stream);
    pacer->dry_at = system_nanoseconds() + nanoseconds(pacer_work(pacer));
    pthread_mutex_unlock(&pacer->lock);
}

bool pacer_drain(Pacer *pacer, Hold *hold) {
    if (!hold->stream->object.device->info.is_gpu) return true;
    if (hold_is_over(hold) || pthread_mutex_trylock(&pacer->lock) != 0) return false;
    bool is_paused = pacer_is_paused(pacer);
    int64_t begun = system_nanoseconds();
    bool is_drained = event_mark(hold->stream, &pacer->probe) &&
                      hold_poll(pacer, hold, pacer->probe, is_paused ? PROBE_PATIENCE : RUNNING_PATIENCE);
    pacer->dry_at = system_nanoseconds();
    pacer->outstanding = 0;
    if (!is_drained && !is_paused && !hold_is_over(hold))
        pacer_lose(pacer, pacer->dry_at, pacer->dry_at - begun);
    pthread_mutex_unlock(&pacer->lock);
    return is_drained;
}

double pacer_audit(Pacer *pacer, kcc_stream *stream) {
    if (!pacer->held || pthread_mutex_trylock(&pacer->lock) != 0) return 0;
    int64_t now = system_nanoseconds(), lost = 0;
    if (pacer->stream == stream) {
        lost = pacer_idle_loss(pacer, now);
        if (lost > 0 && !stream_is_captured(stream) && event_mark(stream, &pacer->probe) &&
            event_poll(&(Hold){stream, .launch = NULL}, pacer->probe, system_nanoseconds() + PROBE_PATIENCE))
            pacer_lose(pacer, now, lost);
        else
            lost = 0;
        pacer->held = 0;
        pacer->outstanding = 0;
        pacer->unmarked = 0;
    }
    pthread_mutex_unlock(&pacer->lock);
    return (double)lost / 1e9;
}

void pacer_free(Pacer *pacer, kcc_device *device) {
    for (int i = 0; i < PACER_MARKERS; i++)
        if (pacer->markers[i]) device->backend->event_destroy(device, pacer->markers[i]);
    if (pacer->probe) device->backend->event_destroy(device, pacer->probe);
}
