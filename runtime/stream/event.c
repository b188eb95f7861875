// Events. One that is recorded while its stream records a graph marks a place in that graph, and a stream
// that waits for it joins the recording.
#include "runtime/comm/queue.h"
#include "runtime/core/device.h"
#include "runtime/stream/graph.h"
#include "runtime/tuner/tuner.h"

#include <stdlib.h>

// A point in a stream's work.
typedef struct Place {
    kcc_stream *stream;
    uint64_t epoch;
    uint64_t issued, horizon; // of its fault log
} Place;

struct kcc_event {
    Object object;
    void *native;
    // Where it was last recorded: on a stream, in a graph, or nowhere yet. Retained, under the device's lock.
    Place place;
    kcc_graph *graph;
    atomic_bool is_captured;       // recorded on a captured stream, so it belongs to another library's graph
    atomic_uint_fast64_t deferred; // the number of its latest record in the backlog
    _Atomic(const kcc_stream *) deferred_on; // only ever compared
    _Atomic kcc_status failure;              // of its latest record, if that was deferred
    Lineage lineage;                         // of the work before it, which a waiter inherits
};

static void event_move(kcc_event *event, Place place, kcc_graph *graph) {
    kcc_device *device = event->object.device;
    if (place.stream) object_retain(place.stream->owner);
    pthread_mutex_lock(&device->lock);
    kcc_stream *old_stream = event->place.stream;
    kcc_graph *old_graph = event->graph;
    event->place = place;
    event->graph = graph;
    event->failure = KCC_OK;
    pthread_mutex_unlock(&device->lock);
    if (old_stream) object_release(old_stream->owner);
    object_release((Object *)old_graph);
}

static void event_finish(void *object) {
    kcc_event *event = object;
    event_move(event, (Place){0}, NULL);
    lineage_clear(&event->lineage, event->object.device);
    if (event->native) event->object.device->backend->event_destroy(event->object.device, event->native);
}

kcc_status kcc_event_create(kcc_device *device, kcc_event **event) {
    REQUIRE_RESULT(event);
    REQUIRE(device);
    TRY(device_check(device));
    kcc_event *created = object_create(device, sizeof *created, event_finish);
    if (!created) return fail_memory();
    TRY(handle_finish(&created->object, HANDLE_PLAIN,
                      device->backend->event_create(device, true, &created->native)));
    *event = created;
    return KCC_OK;
}

void kcc_event_free(kcc_event *event) { handle_free(event); }

// Builds the event's new lineage in `lineage`, and then swaps the two, so the caller frees the old one.
static kcc_status event_submit(kcc_event *event, kcc_stream *stream, Lineage *lineage) {
    kcc_device *device = event->object.device;
    LaunchSpan outstanding = fault_log_outstanding(stream->fault_log);
    TRY(lineage_gather(lineage, device, &stream->lineage, device, stream->last_adder));
    TRY(lineage_add(lineage, device, outstanding));
    event->is_captured = stream->native && stream_is_captured(stream);
    Place place = {stream, stream_end_epoch(stream), outstanding.last, fault_log_horizon(stream->fault_log)};
    TRY(stream_submit(stream, &(Command){COMMAND_RECORD, .native = event->native}));
    lineage_exchange(&event->lineage, lineage);
    event_move(event, place, NULL);
    return KCC_OK;
}

static kcc_status event_record(kcc_event *event, kcc_stream *stream) {
    TRY(device_enter(event->object.device));
    kcc_graph *graph = graph_being_recorded(stream);
    if (graph) {
        event_move(event, (Place){0}, graph);
        return KCC_OK;
    }
    Lineage lineage = {0};
    kcc_status status = event_submit(event, stream, &lineage);
    lineage_clear(&lineage, event->object.device);
    return status;
}

typedef struct DeferredRecord {
    Deferred deferred;
    kcc_event *event;
    kcc_stream *stream;
} DeferredRecord;

static void deferred_record_run(const Deferred *deferred) {
    const DeferredRecord *record = (const DeferredRecord *)deferred;
    kcc_status status = event_record(record->event, record->stream);
    if (status == KCC_OK) return;
    record->event->failure = status;
    stream_post_failure(record->stream, &(Work){0},
                        fail(status, "cannot record an event: %s", kcc_last_error()));
}

static bool event_defer(kcc_event *event, kcc_stream *stream) {
    DeferredRecord *record = malloc(sizeof *record);
    if (!record) return false;
    *record = (DeferredRecord){{.run = deferred_record_run}, event, stream};
    uint64_t number = backlog_add(&event->object.device->backlog, &record->deferred);
    if (!number) return false;
    event->deferred = number;
    event->deferred_on = stream;
    return true;
}

kcc_status kcc_event_record(kcc_event *event, kcc_stream *stream) {
    REQUIRE(event);
    kcc_device *device = event->object.device;
    TRY(device_check(device));
    TRY(stream_resolve(device, &stream));
    if (backlog_is_ahead(&device->backlog) && stream_may_defer(stream) && event_defer(event, stream))
        return KCC_OK;
    return event_record(event, stream);
}

static kcc_status event_refuse_graph(void) {
    return fail(KCC_ERROR_ARGUMENT,
                "the event was recorded into a graph, so it only joins streams to that recording");
}

// Waits for its deferred record. If that failed, the event does not stand for the work that it should.
static kcc_status event_await_record(kcc_event *event) {
    kcc_device *device = event->object.device;
    TRY(device_check(device));
    backlog_await(&device->backlog, event->deferred, event->deferred_on);
    TRY(device_check(device));
    kcc_status failure = event->failure;
    if (failure == KCC_OK) return KCC_OK;
    return fail(failure, "the event's latest record failed: a wait for its stream says why");
}

// The event's last place, with its stream retained.
static kcc_status event_place(kcc_event *event, Place *place) {
    kcc_device *device = event->object.device;
    TRY(event_await_record(event));
    pthread_mutex_lock(&device->lock);
    bool in_graph = event->graph || event->is_captured;
    *place = in_graph ? (Place){0} : event->place;
    if (place->stream) object_retain(place->stream->owner);
    pthread_mutex_unlock(&device->lock);
    return in_graph ? event_refuse_graph() : KCC_OK;
}

// An event that was never recorded is done.
static kcc_status event_query(kcc_event *event, bool wait, bool *done, bool *recorded) {
    kcc_device *device = event->object.device;
    Place place = {0};
    TRY(event_place(event, &place));
    *done = true;
    *recorded = place.stream != NULL;
    if (!place.stream) return KCC_OK;
    if (wait && place.stream->completed != UINT64_MAX) tuning_pause(place.stream);
    kcc_status status = wait && queues_need_polling(device) ? queues_await(device, event->native) : KCC_OK;
    queues_poll(device);
    if (status == KCC_OK) status = device->backend->event_query(device, event->native, wait, done);
    if (status == KCC_OK && *done) {
        fault_log_finish(place.stream->fault_log, place.horizon);
        stream_advance(place.stream, place.epoch);
    }
    object_release(place.stream->owner);
    return status;
}

static void deliver_event(Delivery *delivery, kcc_event *event) {
    deliver_lineage(delivery, &event->lineage, event->object.device);
    Place place = {0};
    if (!fault_logs_collect(event->object.device) || event_place(event, &place) != KCC_OK || !place.stream)
        return;
    deliver_stream(delivery, place.stream, place.issued);
    object_release(place.stream->owner);
}

kcc_status kcc_event_sync(kcc_event *event) {
    REQUIRE(event);
    Delivery delivery = delivery_begin(event->object.device);
    TRY(event_query(event, true, &(bool){0}, &(bool){0}));
    deliver_event(&delivery, event);
    return delivery.status;
}

kcc_status kcc_event_done(kcc_event *event, bool *done) {
    REQUIRE(event);
    REQUIRE(done);
    TRY(device_check(event->object.device));
    *done = false;
    if (!backlog_poll(&event->object.device->backlog, event->deferred)) return KCC_OK;
    return event_query(event, false, done, &(bool){0});
}

kcc_status kcc_event_elapsed(kcc_event *start, kcc_event *stop, double *milliseconds) {
    REQUIRE(start);
    REQUIRE(stop);
    REQUIRE(milliseconds);
    kcc_device *device = start->object.device;
    if (stop->object.device != device)
        return fail(KCC_ERROR_ARGUMENT, "the events belong to different devices");
    Delivery delivery = delivery_begin(device);
    bool started = false, stopped = false;
    TRY(event_query(start, true, &(bool){0}, &started));
    TRY(event_query(stop, true, &(bool){0}, &stopped));
    if (!started || !stopped)
        return fail(KCC_ERROR_ARGUMENT, "the %s event was never recorded", started ? "stop" : "start");
    TRY(device->backend->event_elapsed(device, start->native, stop->native, milliseconds));
    deliver_event(&delivery, start);
    deliver_event(&delivery, stop);
    return delivery.status;
}

static kcc_status stream_inherit_event(kcc_stream *stream, kcc_event *event) {
    kcc_device *device = event->object.device;
    Lineage lineage = {0};
    kcc_status status = lineage_gather(&lineage, device, &event->lineage, device, NO_THREAD);
    if (status == KCC_OK) status = stream_inherit(stream, &lineage, false);
    lineage_clear(&lineage, device);
    return status;
}

kcc_status kcc_stream_wait(kcc_stream *stream, kcc_event *event) {
    REQUIRE(event);
    kcc_device *device = event->object.device;
    if (!stream) stream = &device->stream;
    TRY(device_enter(device));
    TRY(device_enter(stream->object.device));
    TRY(event_await_record(event));
    pthread_mutex_lock(&device->lock);
    bool in_graph = event->graph != NULL, joined = in_graph && graph_join(event->graph, stream);
    pthread_mutex_unlock(&device->lock);
    if (in_graph) return joined ? KCC_OK : event_refuse_graph();
    TRY(stream_refuse_recording(stream, "wait for an event from outside the graph"));
    TRY(stream_inherit_event(stream, event));
    if (event->is_captured) {
        if (!stream->native || stream->object.device->backend != device->backend) return event_refuse_graph();
        stream->is_exposed = true; // it joins the capture
    } else if (stream->object.device->backend != device->backend ||
               (stream->native && stream_is_captured(stream))) {
        return event_query(event, true, &(bool){0}, &(bool){0});
    }
    return stream_submit(stream, &(Command){COMMAND_WAIT, .native = event->native});
}
