// Graphs. The runtime records commands itself and hands the finished list to the backend, rather than putting
// the driver's stream into capture. So the default stream can record, and tensors can be created and kernels
// compiled meanwhile. Streams that join a recording add to the same list, whose order respects every event.
#include "runtime/graph.h"

#include "runtime/device.h"
#include "support/map.h"

#include <string.h>

struct kcc_graph {
    Object object;
    Arena arena;
    kcc_stream *origin; // while it is being recorded
    bool is_incomplete; // a command was lost for want of memory
    Vec(const Command *) commands;
    Vec(Resource) resources; // each once and retained, but for the first: the graph itself
    Map seen;                // the resources' owners and the kernels' names
    Text kernels;            // their names, to blame
    Uses uses;
    void *native;
};

static void graph_finish(void *object) {
    kcc_graph *graph = object;
    uses_finish(&graph->uses);
    if (graph->native) graph->object.device->backend->graph_destroy(graph->object.device, graph->native);
    // In reverse, so that a variant goes before its module.
    while (graph->resources.count > 1) object_release(vec_pop(&graph->resources).owner);
    arena_free(&graph->arena);
}

static bool graph_sees_first(kcc_graph *graph, const void *thing) {
    MapEntry *entry = map_enter(&graph->arena, &graph->seen, (const void *)&thing, sizeof thing);
    bool first = !entry->value;
    entry->value = graph;
    return first;
}

typedef struct Addition {
    kcc_graph *graph;
    const Work *work;
} Addition;

static kcc_status graph_add(void *context) {
    kcc_graph *graph = ((Addition *)context)->graph;
    const Work *work = ((Addition *)context)->work;
    Arena *arena = &graph->arena;
    for (const Resource *resource = work->resources; resource < work->resources + work->resource_count;
         resource++) {
        if (!graph_sees_first(graph, resource->owner)) continue;
        vec_push(arena, &graph->resources, *resource);
        object_retain(resource->owner);
    }
    if (work->kernel && graph_sees_first(graph, work->kernel))
        text_format(&graph->kernels, "%s%s", graph->kernels.length ? "' or '" : "", work->kernel);
    if (work->command.kind == COMMAND_GRAPH) {
        const kcc_graph *inner = (const kcc_graph *)work->resources[0].owner;
        vec_each (command, &inner->commands) vec_push(arena, &graph->commands, *command);
    } else {
        void *memory = arena_allocate(arena, 1, command_clone_size(&work->command));
        vec_push(arena, &graph->commands, command_clone(&work->command, memory));
    }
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
    vec_push(&graph->arena, &graph->resources, (Resource){&graph->uses, &graph->object});
    graph->origin->recording = graph;
    return KCC_OK;
}

kcc_status kcc_graph_begin(kcc_stream *stream) {
    REQUIRE(stream);
    kcc_device *device = stream->object.device;
    TRY(device_check(device));
    kcc_graph *graph = object_create(device, sizeof *graph, graph_finish);
    if (!graph) return fail_memory();
    graph->object.waits_for_kernels = true;
    graph->origin = stream;
    graph->uses.device = device;
    graph->kernels.arena = &graph->arena;
    pthread_mutex_lock(&device->lock);
    kcc_status status = error_guard(graph_start, graph);
    pthread_mutex_unlock(&device->lock);
    if (status != KCC_OK) object_release(&graph->object);
    return status;
}

static kcc_status graph_build(kcc_graph *graph) {
    kcc_device *device = graph->object.device;
    if (graph->is_incomplete)
        return fail(KCC_ERROR_MEMORY, "host memory ran out while the graph was recorded");
    return device->backend->graph_create(device, graph->commands.items, graph->commands.count,
                                         &graph->native);
}

kcc_status kcc_graph_end(kcc_stream *stream, kcc_graph **graph) {
    REQUIRE_RESULT(graph);
    REQUIRE(stream);
    TRY(device_check(stream->object.device));
    kcc_graph *recorded = graph_detach(stream);
    if (!recorded) return fail(KCC_ERROR_ARGUMENT, "kcc_graph_begin was not called on this stream");
    TRY(handle_finish(&recorded->object, HANDLE_PLAIN, graph_build(recorded)));
    *graph = recorded;
    return KCC_OK;
}

kcc_status kcc_graph_launch(kcc_graph *graph, kcc_stream *stream) {
    REQUIRE(graph);
    TRY(stream_resolve(graph->object.device, &stream));
    return stream_enqueue(stream, &(Work){{COMMAND_GRAPH, .native = graph->native},
                                          graph->resources.items,
                                          graph->resources.count,
                                          graph->kernels.data});
}

void kcc_graph_free(kcc_graph *graph) { handle_free(graph); }
