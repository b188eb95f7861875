// Streams: waiting for them, and the public calls.
#include "runtime/comm/queue.h"
#include "runtime/core/device.h"
#include "runtime/stream/graph.h"
#include "runtime/tuner/tuner.h"

kcc_status stream_start(kcc_stream *stream, kcc_device *device, bool is_default) {
    TRY(device->backend->stream_create(device, is_default, &stream->native));
    stream->object.device = device;
    stream->owner = &device->object;
    stream_end_epoch(stream);
    return KCC_OK;
}

void stream_stop(kcc_stream *stream) {
    kcc_device *device = stream->object.device;
    if (stream->owner && !stream->is_foreign) device->backend->stream_destroy(device, stream->native);
}

kcc_status stream_resolve(kcc_device *device, kcc_stream **stream) {
    if (!*stream) *stream = &device->stream;
    const kcc_device *owner = (*stream)->object.device;
    if (owner == device) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "the stream belongs to another device (%s, not this %s)", owner->info.id,
                device->info.id);
}

bool stream_may_defer(kcc_stream *stream) {
    kcc_device *device = stream->object.device;
    return backlog_is_open(&device->backlog) && !stream->is_exposed && !stream->recording &&
           !(device->backend->is_shared && device->backend->is_shared(device));
}

kcc_status stream_refuse_recording(const kcc_stream *stream, const char *action) {
    if (!atomic_load(&stream->recording)) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "cannot %s while the stream is recording a graph", action);
}

kcc_status stream_submit(kcc_stream *stream, const Command *command) {
    kcc_device *device = stream->object.device;
    return device->backend->stream_submit(device, stream->native, command);
}

kcc_status stream_inherit(kcc_stream *stream, Lineage *lineage, bool is_read) {
    kcc_status status = KCC_OK;
    lineage_each (span, lineage) {
        if ((span->fault_log == stream->fault_log && !is_read) || status != KCC_OK) continue;
        spin_lock(&stream->lineage.lock);
        lineage_trim(&stream->lineage, stream->object.device,
                     atomic_exchange(&stream->last_adder, thread_identify()));
        status = lineage_add(&stream->lineage, stream->object.device, *span);
        spin_unlock(&stream->lineage.lock);
    }
    return status;
}

// Other libraries may replay their graphs on any exposed stream, or on the default one.
void deliver_stream(Delivery *delivery, kcc_stream *stream, uint64_t last) {
    deliver_due(delivery, stream->fault_log, last);
    if (stream->is_exposed || !stream->native) deliver_captures(delivery);
}

uint64_t stream_end_epoch(kcc_stream *stream) {
    atomic_uint_fast64_t *count = &stream->object.device->epoch_count;
    uint_fast64_t ended = atomic_load(&stream->epoch);
    while (!atomic_compare_exchange_weak(&stream->epoch, &ended, atomic_fetch_add(count, 1) + 1)) {
    }
    return ended;
}

void stream_advance(kcc_stream *stream, uint64_t epoch) {
    uint_fast64_t seen = atomic_load(&stream->completed);
    while (seen < epoch && !atomic_compare_exchange_weak(&stream->completed, &seen, epoch)) {
    }
}

// Waits while polling the queues (queue.h). If it cannot create an event it returns at once, and the caller's
// plain wait does the job.
static void stream_poll(kcc_stream *stream) {
    kcc_device *device = stream->object.device;
    void *event = NULL;
    if (device->backend->event_create(device, false, &event) != KCC_OK) return;
    if (stream_submit(stream, &(Command){COMMAND_RECORD, .native = event}) == KCC_OK)
        (void)queues_await(device, event);
    device->backend->event_destroy(device, event);
}

static kcc_status stream_await(kcc_stream *stream, const Copy *copy) {
    kcc_device *device = stream->object.device;
    TRY(stream_refuse_captured(stream));
    if (stream->fault_log) tuning_pause(stream);
    uint64_t epoch = stream_end_epoch(stream),
             horizon = stream->fault_log ? fault_log_horizon(stream->fault_log) : 0;
    if (stream->fault_log && queues_need_polling(device)) stream_poll(stream);
    TRY(copy ? device->backend->stream_transfer(device, stream->native, copy)
             : device->backend->stream_sync(device, stream->native));
    if (stream->fault_log) fault_log_finish(stream->fault_log, horizon);
    stream_advance(stream, epoch);
    return KCC_OK;
}

kcc_status stream_drain(kcc_stream *stream) { return stream_await(stream, NULL); }
kcc_status stream_transfer(kcc_stream *stream, const Copy *copy) { return stream_await(stream, copy); }

kcc_status stream_follow(kcc_stream *stream, kcc_stream *leader) {
    if (stream == leader) return KCC_OK;
    kcc_device *device = leader->object.device;
    TRY(stream_refuse_captured(leader));
    if (stream->native && stream_is_captured(stream)) return stream_drain(leader);
    void *event = NULL;
    TRY(device->backend->event_create(device, false, &event));
    kcc_status status = stream_submit(leader, &(Command){COMMAND_RECORD, .native = event});
    if (status == KCC_OK) status = stream_submit(stream, &(Command){COMMAND_WAIT, .native = event});
    device->backend->event_destroy(device, event);
    return status;
}

static void stream_finish(void *object) {
    kcc_stream *stream = object;
    stream_stop(stream);
    lineage_clear(&stream->lineage, stream->object.device);
    fault_log_close(stream->fault_log);
}

// Releases the stream instead, if `status` says that it could not start.
static kcc_status stream_publish(kcc_stream *stream, kcc_status status) {
    kcc_device *device = stream->object.device;
    if (status == KCC_OK) status = fault_log_open(device, FAULT_LOG_STREAM, &stream->fault_log);
    if (status != KCC_OK) {
        object_release(&stream->object);
        return status;
    }
    stream->owner = &stream->object;
    stream->ordinal = atomic_fetch_add(&device->stream_count, 1) + 1;
    handle_publish(&stream->object, HANDLE_STREAM);
    return KCC_OK;
}

kcc_status kcc_stream_create(kcc_device *device, kcc_stream **stream) {
    REQUIRE_RESULT(stream);
    REQUIRE(device);
    TRY(device_enter(device));
    kcc_stream *created = object_create(device, sizeof *created, stream_finish);
    if (!created) return fail_memory();
    TRY(stream_publish(created, stream_start(created, device, false)));
    *stream = created;
    return KCC_OK;
}

kcc_status kcc_stream_wrap(kcc_device *device, void *native, kcc_stream **stream) {
    REQUIRE_RESULT(stream);
    REQUIRE(device);
    TRY(device_enter(device));
    TRY(device->backend->stream_accept(device, native));
    kcc_stream *created = object_create(device, sizeof *created, stream_finish);
    if (!created) return fail_memory();
    created->native = native;
    created->is_foreign = true;
    created->is_exposed = true;
    stream_end_epoch(created);
    TRY(stream_publish(created, KCC_OK));
    *stream = created;
    return KCC_OK;
}

void *kcc_stream_native(kcc_stream *stream) {
    if (!stream || !stream->object.device->info.is_gpu) return NULL;
    device_catch_up(stream->object.device);
    stream->is_exposed = true;
    return stream->native;
}

kcc_stream *kcc_device_stream(kcc_device *device) { return device ? &device->stream : NULL; }
kcc_device *kcc_stream_device(const kcc_stream *stream) { return stream ? stream->object.device : NULL; }
bool kcc_stream_is_recording(const kcc_stream *stream) {
    return stream && (stream->recording || (stream->native && stream_is_captured((kcc_stream *)stream)));
}

void kcc_stream_free(kcc_stream *stream) {
    if (!handle_is_live(stream) || stream->owner != &stream->object) return;
    kcc_device *device = stream->object.device;
    backlog_await(&device->backlog, BACKLOG_ALL, stream);
    graph_abandon(stream);
    (void)stream_drain(stream);
    if (stream->attachments) {
        stream_detach(stream);
        device_catch_up(device); // what their destructors launched
        (void)stream_drain(stream);
    }
    stream_advance(stream, UINT64_MAX); // even if that failed: a foreign stream may now be destroyed
    if (device->backend->stream_retire) device->backend->stream_retire(device, stream->native);
    handle_free(stream);
}

kcc_status kcc_stream_sync(kcc_stream *stream) {
    if (!stream)
        return fail(KCC_ERROR_ARGUMENT,
                    "kcc_stream_sync: 'stream' is NULL; use kcc_device_stream or kcc_sync");
    TRY(device_enter_wait(stream->object.device, stream));
    TRY(stream_refuse_recording(stream, "wait"));
    Delivery delivery = delivery_begin(stream->object.device);
    TRY(stream_drain(stream));
    tuning_resume(stream->object.device);
    deliver_inherited(&delivery, stream);
    deliver_stream(&delivery, stream, UINT64_MAX);
    return delivery.status;
}
