// Finding, opening and closing devices.
#include "runtime/core/device.h"

#include "runtime/core/log.h"
#include "runtime/stream/graph.h"
#include "runtime/tuner/replay/replayer.h"
#include "runtime/tuner/tuner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

kcc_status kcc_device_list(kcc_device_info *devices, size_t capacity, size_t *count) {
    REQUIRE(count);
    *count = 0;
    if (capacity) REQUIRE(devices);
    int gpus = 0;
    TRY(cuda_count(&gpus));
    for (int i = 0; i < gpus && (size_t)i < capacity; i++) TRY(cuda_describe(i, &devices[i]));
    if ((size_t)gpus < capacity) cpu_describe(&devices[gpus]);
    *count = (size_t)gpus + 1;
    return KCC_OK;
}

static bool id_names_gpu(const char *id, int *index) {
    if (strcmp(id, "cuda") == 0) return true;
    if (strncmp(id, "cuda:", 5) != 0 || !isdigit((unsigned char)id[5])) return false;
    char *end = NULL;
    long number = strtol(id + 5, &end, 10);
    *index = (int)number;
    return !*end && number == *index;
}

static kcc_status device_choose(const char *id, const Backend **backend, int *index, bool *is_instrumented) {
    const char *origin = id ? "" : " (from KCC_DEVICE)";
    if (!id) id = getenv("KCC_DEVICE");
    if (!id || !*id) {
        int gpus = 0;
        TRY(cuda_count(&gpus));
        id = gpus ? "cuda" : "cpu";
    }
    *is_instrumented = strcmp(id, "check") == 0;
    *backend = *is_instrumented || strcmp(id, "cpu") == 0 ? &cpu_backend : &cuda_backend;
    if (*backend == &cpu_backend || id_names_gpu(id, index)) return KCC_OK;
    return fail(KCC_ERROR_NOT_FOUND, "there is no device '%s'%s: use cpu, check, cuda or cuda:N", id, origin);
}

// Also unwinds a start that failed part way.
static void device_finish(void *object) {
    kcc_device *device = object;
    backlog_stop(&device->backlog);
    tuning_stop(device);
    replayer_stop(device);
    if (device->native) {
        fault_logs_stop(device);
        if (device->ordered_event) device->backend->event_destroy(device, device->ordered_event);
        stream_stop(&device->reaper);
        stream_stop(&device->service);
        stream_stop(&device->stream);
        device->backend->close(device);
    }
    pthread_mutex_destroy(&device->queue_lock);
    pthread_mutex_destroy(&device->order_lock);
    pthread_mutex_destroy(&device->lock);
}

static kcc_status device_start(kcc_device *device) {
    device->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    device->order_lock = device->queue_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device->generation = system_generation();
    device->logs_launches = log_is_on();
    device->open_ended.device = device;
    backlog_start(&device->backlog, device->backend == &cpu_backend);
    TRY(tuning_start(device));
    TRY(replayer_start(device));
    TRY(device->backend->open(device, device->index));
    TRY(stream_start(&device->stream, device, true));
    TRY(stream_start(&device->service, device, false));
    TRY(stream_start(&device->reaper, device, false));
    TRY(device->backend->event_create(device, false, &device->ordered_event));
    TRY(fault_logs_start(device));
    return fault_log_open(device, FAULT_LOG_STREAM, &device->stream.fault_log);
}

kcc_status kcc_device_open(const char *id, kcc_device **device) {
    REQUIRE_RESULT(device);
    const Backend *backend = NULL;
    int index = 0;
    bool is_instrumented = false;
    TRY(device_choose(id, &backend, &index, &is_instrumented));
    kcc_device *opened = object_create(NULL, sizeof *opened, device_finish);
    if (!opened) return fail_memory();
    opened->backend = backend;
    opened->index = index;
    opened->is_instrumented = is_instrumented;
    kcc_status status = device_start(opened);
    if (status != KCC_OK) {
        object_release(&opened->object);
        return status;
    }
    log_line("opened %s (%s)", opened->info.id, opened->info.name);
    *device = opened;
    return KCC_OK;
}

static kcc_status visit_abandon(kcc_stream *stream, void *context) {
    (void)context;
    graph_abandon(stream);
    return KCC_OK;
}

static kcc_status visit_detach(kcc_stream *stream, void *context) {
    (void)context;
    stream_detach(stream);
    return KCC_OK;
}

static kcc_status visit_deliver(kcc_stream *stream, void *delivery) {
    deliver_inherited(delivery, stream);
    return KCC_OK;
}

static kcc_status device_sync(kcc_device *device, bool is_closing) {
    TRY(device_enter_wait(device, NULL));
    TRY(stream_refuse_recording(&device->stream, "wait"));
    Delivery delivery = delivery_begin(device);
    delivery.only_unreported = is_closing;
    TRY(device_drain(device));
    handles_sweep(device);
    tuning_resume(device);
    deliver_device(&delivery);
    if (!is_closing) (void)device_each_stream(device, visit_deliver, &delivery);
    return delivery.status;
}

kcc_status kcc_device_close(kcc_device *device) {
    if (!device) return KCC_OK;
    if (device->generation != system_generation()) return device_refuse(device);
    (void)device_enter_wait(device, NULL);
    backlog_close(&device->backlog);
    for (Object *queue = device->handles[HANDLE_QUEUE]; queue; queue = queue->next)
        (void)kcc_queue_stop((kcc_queue *)queue);
    (void)device_each_stream(device, visit_abandon, NULL);
    kcc_status status = device_sync(device, true);
    replayer_yield(device);
    pthread_mutex_lock(&device->lock);
    device->is_closed = true;
    pthread_mutex_unlock(&device->lock);
    (void)device_each_stream(device, visit_detach, NULL);
    _Static_assert(HANDLE_STREAM == HANDLE_KIND_COUNT - 1, "streams are freed last");
    for (int kind = 0; kind < HANDLE_STREAM; kind++)
        while (device->handles[kind]) handle_free(device->handles[kind]);
    while (device->handles[HANDLE_STREAM]) kcc_stream_free((kcc_stream *)device->handles[HANDLE_STREAM]);
    uses_free(&device->open_ended);
    lineage_clear(&device->stream.lineage, device);
    while (device->peer_count) object_release(&device->peers[--device->peer_count]->object);
    object_release(&device->object); // an exported tensor or a peer may hold it a while longer
    return status;
}

kcc_status device_refuse(const kcc_device *device) {
    if (device->generation == system_generation()) return fail(KCC_ERROR_DEVICE, "%s", device->loss);
    return fail(KCC_ERROR_DEVICE, "%s was opened before fork(), and only the parent process can use it",
                device->info.id);
}

static kcc_status device_join(kcc_device *device, const void *awaited) {
    if (!backlog_is_joined(&device->backlog) && device->generation == system_generation())
        backlog_await(&device->backlog, BACKLOG_ALL, awaited);
    return device_check(device);
}

kcc_status device_enter(kcc_device *device) { return device_join(device, NULL); }

kcc_status device_enter_wait(kcc_device *device, const kcc_stream *stream) {
    return device_join(device, stream ? (const void *)stream : &device->backlog);
}

void device_catch_up(kcc_device *device) {
    if (device->generation == system_generation()) backlog_await(&device->backlog, BACKLOG_ALL, NULL);
}

const kcc_device_info *kcc_device_describe(const kcc_device *device) { return device ? &device->info : NULL; }

kcc_status kcc_device_memory(kcc_device *device, size_t *free_bytes, size_t *total_bytes) {
    REQUIRE(device);
    TRY(device_enter(device));
    if (total_bytes) *total_bytes = device->info.memory_bytes;
    return free_bytes ? device->backend->memory_left(device, free_bytes) : KCC_OK;
}

kcc_status kcc_device_trim(kcc_device *device) {
    REQUIRE(device);
    TRY(kcc_sync(device));
    TRY(stream_drain(&device->reaper));
    replayer_yield(device);
    return device->backend->memory_trim(device);
}

bool device_reaches(const kcc_device *device, kcc_device *owner) {
    if (device == owner) return true;
    if (owner->generation != system_generation()) return false;
    bool found = false;
    pthread_mutex_lock(&owner->lock);
    for (size_t i = 0; i < owner->peer_count; i++) found |= owner->peers[i] == device;
    pthread_mutex_unlock(&owner->lock);
    return found;
}

static kcc_status device_add_peer(kcc_device *owner, kcc_device *peer) {
    if (device_reaches(peer, owner)) return KCC_OK;
    if (owner->peer_count == DEVICE_MAX_PEERS)
        return fail(KCC_ERROR_UNAVAILABLE, "%s already has %d peers", owner->info.id, DEVICE_MAX_PEERS);
    TRY(peer->backend->enable_peer(peer, owner));
    object_retain(&peer->object);
    owner->peers[owner->peer_count++] = peer;
    return KCC_OK;
}

kcc_status kcc_device_enable_peer(kcc_device *device, kcc_device *peer) {
    REQUIRE(device);
    REQUIRE(peer);
    TRY(device_enter(device));
    TRY(device_enter(peer));
    if (device->backend != peer->backend)
        return fail(KCC_ERROR_UNAVAILABLE, "%s has no peer path to %s", device->info.id, peer->info.id);
    backlog_close(&device->backlog); // a launch joins only its own device's
    backlog_close(&peer->backlog);
    pthread_mutex_lock(&peer->lock);
    kcc_status status = device_add_peer(peer, device);
    pthread_mutex_unlock(&peer->lock);
    return status;
}

// The oldest of the user's streams that is younger than `ordinal`, retained; or NULL.
static kcc_stream *device_stream_after(kcc_device *device, uint64_t ordinal) {
    kcc_stream *found = NULL;
    pthread_mutex_lock(&device->lock);
    for (Object *object = device->handles[HANDLE_STREAM]; object; object = object->next) {
        kcc_stream *stream = (kcc_stream *)object;
        if (stream->ordinal > ordinal && (!found || stream->ordinal < found->ordinal)) found = stream;
    }
    if (found) object_retain(&found->object);
    pthread_mutex_unlock(&device->lock);
    return found;
}

kcc_status device_each_stream(kcc_device *device, kcc_status (*visit)(kcc_stream *stream, void *context),
                              void *context) {
    kcc_status status = visit(&device->stream, context);
    uint64_t ordinal = 0, last = device->stream_count; // other threads may make new ones without end
    for (kcc_stream *stream;
         status == KCC_OK && ordinal < last && (stream = device_stream_after(device, ordinal));) {
        status = visit(stream, context);
        ordinal = stream->ordinal;
        object_release(&stream->object);
    }
    return status;
}

static kcc_status visit_drain(kcc_stream *stream, void *context) {
    (void)context;
    return stream_drain(stream);
}

kcc_status device_drain(kcc_device *device) { return device_each_stream(device, visit_drain, NULL); }

kcc_status kcc_sync(kcc_device *device) {
    REQUIRE(device);
    return device_sync(device, false);
}

kcc_status device_poke(kcc_device *device, void *address, const void *data, size_t size) {
    return stream_transfer(&device->service, &(Copy){address, data, .from_host = true, .width = size});
}
