// The kcc objects that another library's graph keeps alive.
#include "runtime/stream/capture.h"

#include "runtime/core/device.h"
#include "support/map.h"

#include <stdlib.h>

typedef struct Capture {
    Object object;
    uint64_t id;
    atomic_bool *has_one_owner; // set when the first of this object and the graph ends; the second frees it
    Arena arena;
    Vec(Object *) held;
    Map seen;
    FaultLog *fault_log;
} Capture;

// A freed stream has `completed` at UINT64_MAX. Its native handle may be gone, so the driver is not asked.
bool stream_is_captured(kcc_stream *stream) {
    kcc_device *device = stream->object.device;
    return device->backend->stream_is_captured && (stream->is_exposed || !stream->native) &&
           stream->completed != UINT64_MAX && device->backend->stream_is_captured(device, stream->native);
}

bool device_is_captured(kcc_device *device) {
    if (!device->backend->stream_is_captured) return false;
    bool found = stream_is_captured(&device->stream);
    pthread_mutex_lock(&device->lock);
    for (Object *stream = device->handles[HANDLE_STREAM]; stream && !found; stream = stream->next)
        found = stream_is_captured((kcc_stream *)stream);
    pthread_mutex_unlock(&device->lock);
    return found;
}

kcc_status stream_refuse_captured(kcc_stream *stream) {
    if (!stream_is_captured(stream)) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "cannot wait for %s while another library is capturing %s",
                stream->native ? "a stream" : "the default stream", stream->native ? "it" : "a blocking one");
}

// The driver calls this from a thread that may make no driver calls, so it only sets a flag.
static void flag_disown(void *has_one_owner) {
    if (atomic_exchange((atomic_bool *)has_one_owner, true)) free(has_one_owner);
}

static void capture_finish(void *object) {
    Capture *capture = object;
    fault_log_close(capture->fault_log);
    // In reverse, so that a variant goes before its module.
    while (capture->held.count) object_release(vec_pop(&capture->held));
    arena_free(&capture->arena);
    if (capture->has_one_owner) flag_disown(capture->has_one_owner);
}

Object *capture_find_ended(kcc_device *device) {
    Object *object = device->handles[HANDLE_CAPTURE];
    while (object && !*((Capture *)object)->has_one_owner) object = object->next;
    return object;
}

static kcc_status capture_obtain(kcc_stream *stream, Capture **capture) {
    kcc_device *device = stream->object.device;
    uint64_t id = 0;
    TRY(device->backend->capture_identify(device, stream->native, &id));
    for (Object *object = device->handles[HANDLE_CAPTURE]; object; object = object->next)
        if ((*capture = (Capture *)object)->id == id) return KCC_OK;
    Capture *created = *capture = object_create(device, sizeof *created, capture_finish);
    if (!created) return fail_memory();
    created->object.waits_for_kernels = true;
    created->id = id;
    created->has_one_owner = calloc(1, sizeof *created->has_one_owner);
    kcc_status status =
        created->has_one_owner
            ? device->backend->capture_on_end(device, stream->native, flag_disown, created->has_one_owner)
            : fail_memory();
    return handle_finish(&created->object, HANDLE_CAPTURE, status);
}

static void capture_hold(Capture *capture, Object *object) {
    if (map_find_pointer(&capture->seen, object)) return;
    vec_push(&capture->arena, &capture->held, object);
    object_retain(object);
    map_enter_pointer(&capture->arena, &capture->seen, object)->value = object;
}

typedef struct Addition {
    kcc_stream *stream;
    const Work *work;
    FaultLog **fault_log;
} Addition;

static kcc_status capture_add(void *context) {
    const Addition *addition = context;
    Capture *capture = NULL;
    TRY(capture_obtain(addition->stream, &capture));
    if (!capture->fault_log)
        TRY(fault_log_open(capture->object.device, FAULT_LOG_CAPTURE, &capture->fault_log));
    *addition->fault_log = capture->fault_log;
    capture_hold(capture, addition->stream->owner);
    for (size_t i = 0; i < addition->work->resource_count; i++)
        capture_hold(capture, addition->work->resources[i].owner);
    return KCC_OK;
}

// kcc cannot see replays, so it can neither order nor track them. Instead the host waits now for the
// resource's last ordered call, and the resource is marked as exposed.
static kcc_status uses_prepare_replays(Uses *uses) {
    kcc_device *home = uses->device;
    uint64_t ordered = uses->ordered;
    uses->is_exposed = true;
    if (!use_is_pending((Use){&home->stream, ordered})) return KCC_OK;
    TRY(home->backend->event_query(home, home->ordered_event, true, &(bool){0}));
    stream_advance(&home->stream, ordered);
    return KCC_OK;
}

kcc_status capture_prepare(kcc_stream *stream, const Work *work, FaultLog **fault_log) {
    kcc_device *device = stream->object.device;
    for (size_t i = 0; i < work->resource_count; i++) TRY(uses_prepare_replays(work->resources[i].uses));
    pthread_mutex_lock(&device->lock);
    kcc_status status = error_guard(capture_add, &(Addition){stream, work, fault_log});
    pthread_mutex_unlock(&device->lock);
    return status;
}
