// Recording graphs. The runtime records commands itself and hands the finished list to the backend, rather
// than putting the driver's stream into capture. So the default stream can record, and tensors can be created
// and kernels compiled meanwhile. Streams that join a recording add to the same list, whose order respects
// every event.
#include "runtime/core/device.h"
#include "runtime/stream/recording.h"
#include "runtime/tuner/tuner.h"
#include "support/set.h"

#include <assert.h>
#include <string.h>

static void graph_finish(void *object) {
    kcc_graph *graph = object;
    uses_finish(&graph->uses);
    kcc_device *device = graph->object.device;
    if (graph->native) device->backend->graph_destroy(device, graph->native);
    if (graph->outdated) device->backend->graph_destroy(device, graph->outdated);
    for (size_t i = 0; i < COUNT_OF(graph->events); i++)
        if (graph->events[i]) device->backend->event_destroy(device, graph->events[i]);
    // In reverse, so that a variant goes before its module.
    while (graph->resources.count > 1) object_release(vec_pop(&graph->resources).owner);
    arena_free(&graph->arena);
}

static void resource_count_recorded(const Resource *resource, int change) {
    if (resource->access) resource->uses->recorded += change;
    if (resource->access & ACCESS_WRITES) resource->uses->recorded_writes += change;
}

void graph_hold(kcc_graph *graph, Resource resource) {
    if (!set_add(&graph->arena, &graph->seen, (const char *)resource.owner + resource.access)) return;
    vec_push(&graph->arena, &graph->resources, resource);
    object_retain(resource.owner);
    if (graph->origin) resource_count_recorded(&resource, 1);
}

const Command *graph_clone(kcc_graph *graph, const Command *command) {
    return command_clone(command, arena_allocate(&graph->arena, 1, command_clone_size(command)));
}

// Notes that the next command to be added is a launch that is still being tuned.
static void unsettled_add(kcc_graph *graph, const RecordedLaunch *recorded) {
    const RecordedLaunch *copy = recorded_launch_copy(&graph->arena, recorded);
    vec_push(&graph->arena, &graph->unsettled, (Unsettled){graph->commands.count, copy});
}

static void graph_include(kcc_graph *graph, const kcc_graph *inner) {
    vec_each (unsettled, &inner->unsettled)
        vec_push(&graph->arena, &graph->unsettled,
                 (Unsettled){graph->commands.count + unsettled->command, unsettled->launch});
    vec_each (command, &inner->commands) vec_push(&graph->arena, &graph->commands, *command);
    graph->stays_whole |= inner->stays_whole;
}

// Whether work keeps its graph from being replayed command by command. A call runs while the graph is built,
// and cannot be made again. Open-ended work may wait for the host, so the host must not block while it queues
// the commands that follow.
static bool work_needs_whole_graph(const Work *work) {
    for (size_t i = 0; i < work->resource_count; i++)
        if (work->resources[i].uses == &work->resources[i].uses->device->open_ended) return true;
    return work->command.kind == COMMAND_CALL;
}

kcc_graph *work_graph(const Work *work) {
    kcc_graph *graph = (kcc_graph *)work->resources[0].owner;
    assert(work->command.kind == COMMAND_GRAPH && work->resources[0].uses == &graph->uses);
    return graph;
}

typedef struct Addition {
    kcc_graph *graph;
    const Work *work;
} Addition;

static kcc_status graph_add(void *context) {
    kcc_graph *graph = ((Addition *)context)->graph;
    const Work *work = ((Addition *)context)->work;
    for (size_t i = 0; i < work->resource_count; i++) graph_hold(graph, work->resources[i]);
    if (work->kernel && set_add(&graph->arena, &graph->seen, work->kernel))
        text_format(&graph->kernels, "%s%s", graph->kernels.length ? "' or '" : "", work->kernel);
    if (work->recorded) unsettled_add(graph, work->recorded);
    graph->may_fail |= work->may_fail;
    graph->stays_whole |= work_needs_whole_graph(work);
    if (work->command.kind == COMMAND_GRAPH)
        graph_include(graph, work_graph(work));
    else
        vec_push(&graph->arena, &graph->commands, graph_clone(graph, &work->command));
    return KCC_OK;
}

kcc_status graph_record(kcc_stream *stream, const Work *work) {
    kcc_device *device = stream->object.device;
    pthread_mutex_lock(&device->lock);
    kcc_graph *graph = stream->recording;
    kcc_status status = graph ? error_guard(graph_add, &(Addition){graph, work}) : KCC_OK;
    if (graph && status != KCC_OK) graph->is_incomplete = true;
    pthread_mutex_unlock(&device->lock);
    return graph ? status : stream_run(stream, work); // another thread has just ended the recording
}

kcc_graph *graph_being_recorded(kcc_stream *stream) {
    kcc_device *device = stream->object.device;
    pthread_mutex_lock(&device->lock);
    kcc_graph *graph = stream->recording;
    if (graph) object_retain(&graph->object);
    pthread_mutex_unlock(&device->lock);
    return graph;
}

bool graph_join(kcc_graph *graph, kcc_stream *stream) {
    if (!graph->origin || stream->object.device != graph->object.device) return false;
    if (!stream->recording) stream->recording = graph;
    return stream->recording == graph;
}

// Ends the recording that began on `stream`, on every stream that joined it. Returns its graph, or NULL.
static kcc_graph *graph_detach(kcc_stream *stream) {
    kcc_device *device = stream->object.device;
    pthread_mutex_lock(&device->lock);
    kcc_graph *graph = stream->recording;
    if (graph && graph->origin == stream) {
        graph->origin = NULL;
        vec_each (resource, &graph->resources) resource_count_recorded(resource, -1);
        if (device->stream.recording == graph) device->stream.recording = NULL;
        for (Object *other = device->handles[HANDLE_STREAM]; other; other = other->next)
            if (((kcc_stream *)other)->recording == graph) ((kcc_stream *)other)->recording = NULL;
    } else {
        graph = NULL;
    }
    pthread_mutex_unlock(&device->lock);
    return graph;
}

void graph_abandon(kcc_stream *stream) {
    object_release((Object *)graph_detach(stream));
    stream->recording = NULL;
}

static kcc_status graph_start(void *context) {
    kcc_graph *graph = context;
    TRY(stream_refuse_recording(graph->origin, "begin another graph"));
    vec_push(&graph->arena, &graph->resources, (Resource){&graph->uses, .owner = &graph->object});
    graph->origin->recording = graph;
    return KCC_OK;
}

kcc_status kcc_graph_begin(kcc_stream *stream) {
    REQUIRE(stream);
    kcc_device *device = stream->object.device;
    TRY(device_enter(device));
    kcc_graph *graph = object_create(device, sizeof *graph, graph_finish);
    if (!graph) return fail_memory();
    graph->object.waits_for_kernels = true;
    graph->origin = stream;
    graph->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    graph->uses.device = device;
    graph->kernels.arena = &graph->arena;
    pthread_mutex_lock(&device->lock);
    kcc_status status = error_guard(graph_start, graph);
    pthread_mutex_unlock(&device->lock);
    if (status != KCC_OK) object_release(&graph->object);
    return status;
}

kcc_status graph_instantiate(kcc_graph *graph, void **native) {
    kcc_device *device = graph->object.device;
    FaultLog *fault_log = graph->uses.fault_log;
    uint32_t count = graph->commands.count;
    const Command **commands = graph->commands.items;
    if (fault_log) {
        fault_log->polls = false;
        commands = arena_array(&graph->arena, const Command *, count);
    }
    for (uint32_t i = 0; fault_log && i < count; i++) {
        Command *stamped = arena_copy(&graph->arena, graph->commands.items[i], sizeof *stamped);
        command_stamp(stamped, &(LaunchSpan){fault_log, i + 1, .last = i + 1});
        commands[i] = stamped;
    }
    return device->backend->graph_create(device, commands, count, native);
}

// On the cpu each launch of a replay runs under the replay's own ticket.
static kcc_status graph_build(void *context) {
    kcc_graph *graph = context;
    kcc_device *device = graph->object.device;
    if (graph->is_incomplete)
        return fail(KCC_ERROR_MEMORY, "host memory ran out while the graph was recorded");
    if (graph->unsettled.count && !graph->stays_whole) graph->replaying = REPLAY_COLD;
    if (graph->may_fail && device->info.is_gpu)
        TRY(fault_log_open(device, FAULT_LOG_GRAPH, &graph->uses.fault_log));
    return graph_instantiate(graph, &graph->native);
}

kcc_status kcc_graph_end(kcc_stream *stream, kcc_graph **graph) {
    REQUIRE_RESULT(graph);
    REQUIRE(stream);
    TRY(device_enter(stream->object.device));
    kcc_graph *recorded = graph_detach(stream);
    if (!recorded) return fail(KCC_ERROR_ARGUMENT, "kcc_graph_begin was not called on this stream");
    TRY(handle_finish(&recorded->object, HANDLE_PLAIN, error_guard(graph_build, recorded)));
    *graph = recorded;
    return KCC_OK;
}

void kcc_graph_free(kcc_graph *graph) { handle_free(graph); }
