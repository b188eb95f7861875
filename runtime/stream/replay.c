// Launching graphs. The tuner cannot see into one. So a graph with unsettled launches, if its kernels are
// long enough to hide the cost of launching, runs command by command until they have settled. It is then
// built again, with the winners.
#include "runtime/core/device.h"
#include "runtime/stream/recording.h"
#include "runtime/tuner/tuner.h"

#include <stdalign.h>

static const double least_command_seconds = 25e-6; // on average; a single launch leaves a gap of about 1 µs
// The most device time to spend command by command, since some launches never settle.
static const double most_singly_seconds = 30;
enum { LEAST_REPLAYS = 1000 };

static Work graph_work(const kcc_graph *graph) {
    return (Work){.command = {COMMAND_GRAPH, .native = graph->native},
                  .resources = graph->resources.items,
                  .resource_count = graph->resources.count,
                  .kernel = graph->kernels.data,
                  .may_fail = graph->may_fail};
}

static kcc_status replay_timed(kcc_graph *graph, kcc_stream *stream, Replaying *next) {
    Work work = graph_work(graph);
    bool is_timed = event_mark(stream, &graph->events[EVENT_START]);
    *next = REPLAY_FINAL;
    TRY(stream_run(stream, &work));
    if (is_timed && event_mark(stream, &graph->events[EVENT_STOP])) *next = REPLAY_TIMED;
    return KCC_OK;
}

// Whether the timed replay was long enough to run its commands singly.
static Replaying time_assess(kcc_graph *graph) {
    kcc_device *device = graph->object.device;
    bool done = false;
    double milliseconds = 0;
    if (device->backend->event_query(device, graph->events[EVENT_STOP], false, &done) != KCC_OK)
        return REPLAY_FINAL;
    if (!done) return REPLAY_TIMED;
    if (device->backend->event_elapsed(device, graph->events[EVENT_START], graph->events[EVENT_STOP],
                                       &milliseconds) != KCC_OK ||
        milliseconds / 1e3 < least_command_seconds * graph->commands.count)
        return REPLAY_FINAL;
    graph->replays_left = LEAST_REPLAYS + (uint64_t)(most_singly_seconds * 1e3 / milliseconds);
    return REPLAY_SINGLY;
}

typedef struct Singly {
    const kcc_graph *graph;
    bool is_settled;
} Singly;

static kcc_status commands_run(kcc_stream *stream, FaultLog *fault_log, void *context) {
    const kcc_graph *graph = ((Singly *)context)->graph;
    bool *is_settled = &((Singly *)context)->is_settled;
    const Unsettled *unsettled = graph->unsettled.items, *end = unsettled + graph->unsettled.count;
    for (uint32_t i = 0; i < graph->commands.count; i++) {
        const Command *command = graph->commands.items[i];
        bool is_unsettled = unsettled < end && unsettled->command == i;
        TRY(is_unsettled ? recorded_launch_submit(unsettled++->launch, command->data, stream, is_settled)
                         : stream_submit_part(stream, fault_log, command));
    }
    return KCC_OK;
}

kcc_status graph_submit_singly(kcc_stream *stream, FaultLog *fault_log, void *context) {
    const kcc_graph *graph = context;
    vec_each (command, &graph->commands) TRY(stream_submit_part(stream, fault_log, *command));
    return KCC_OK;
}

typedef struct Adoption {
    kcc_graph *graph;
    Resource held; // to release if memory runs out
} Adoption;

// The old graph may still be running, and on the cpu it reads the old list of commands.
static kcc_status leaders_adopt(void *context) {
    Adoption *adoption = context;
    kcc_graph *graph = adoption->graph;
    vec_detach(&graph->arena, &graph->commands);
    vec_each (unsettled, &graph->unsettled) {
        Command command = *graph->commands.items[unsettled->command];
        Dispatch dispatch;
        alignas(max_align_t) char slots[FUNCTION_MAX_SLOT_BYTES];
        command.data = memcpy(slots, command.data, command.size);
        adoption->held = recorded_launch_leader(unsettled->launch, slots, &dispatch);
        command.size = dispatch.function->slot_bytes;
        if (adoption->held.owner) graph_hold(graph, adoption->held);
        object_release(adoption->held.owner);
        adoption->held.owner = NULL;
        command.dispatch = &dispatch;
        graph->commands.items[unsettled->command] = graph_clone(graph, &command);
    }
    void *native = NULL;
    TRY(graph_instantiate(graph, &native));
    graph->outdated = graph->native;
    graph->native = native;
    return KCC_OK;
}

static kcc_status replay_singly(kcc_graph *graph, kcc_stream *stream, Replaying *next) {
    Work work = graph_work(graph);
    Singly singly = {graph, true};
    TRY(stream_run_parts(stream, &work, commands_run, &singly));
    if (graph->replays_left) graph->replays_left--;
    if (graph->replays_left && !singly.is_settled) return KCC_OK;
    Adoption adoption = {.graph = graph};
    char *message = error_set_aside();
    (void)error_guard(leaders_adopt, &adoption); // if it fails, the graph stays as it was
    error_put_back(message);
    object_release(adoption.held.owner);
    *next = REPLAY_REBUILT;
    return KCC_OK;
}

// A graph is not replayed command by command while a kernel may be waiting for the host: unlike a graph's
// launch, a copy to host memory or a long run of launches can block.
static kcc_status replay_advance(kcc_graph *graph, kcc_stream *stream, Replaying *next) {
    if (*next < REPLAY_SINGLY && tuning_is_immediate(graph->object.device)) {
        *next = REPLAY_SINGLY;
        graph->replays_left = LEAST_REPLAYS;
    }
    if (*next == REPLAY_WARM) return replay_timed(graph, stream, next);
    if (*next == REPLAY_TIMED) *next = time_assess(graph);
    if (*next == REPLAY_SINGLY && device_is_quiescent(graph->object.device))
        return replay_singly(graph, stream, next);
    if (*next == REPLAY_COLD) *next = REPLAY_WARM;
    if (*next == REPLAY_REBUILT) *next = REPLAY_FINAL;
    Work work = graph_work(graph);
    return stream_run(stream, &work);
}

// CUDA orders the launches of one graph, whatever their streams. Here an event does that, and a graph that
// cannot have one is not tuned.
static kcc_status replay_unsettled(kcc_graph *graph, kcc_stream *stream, Replaying *next) {
    void **latest = &graph->events[EVENT_LATEST];
    if (stream->recording || stream_is_captured(stream)) {
        Work work = graph_work(graph);
        return stream_enqueue(stream, &work);
    }
    if (*latest) TRY(stream_submit(stream, &(Command){COMMAND_WAIT, .native = *latest}));
    TRY(replay_advance(graph, stream, next));
    if (*next >= REPLAY_TIMED && !event_mark(stream, latest)) *next = REPLAY_FINAL;
    return KCC_OK;
}

// Fails if the graph uses a communicator that has failed, whose kernels would do nothing. Only a graph with
// `stays_whole` can use one.
static kcc_status graph_check(const kcc_graph *graph) {
    if (!graph->stays_whole) return KCC_OK;
    vec_each (resource, &graph->resources)
        if (resource->uses->failure) return fail(KCC_ERROR_DEVICE, "%s", resource->uses->failure);
    return KCC_OK;
}

kcc_status kcc_graph_launch(kcc_graph *graph, kcc_stream *stream) {
    REQUIRE(graph);
    TRY(device_enter(graph->object.device));
    TRY(stream_resolve(graph->object.device, &stream));
    if (graph->replaying == REPLAY_FINAL) {
        Work work = graph_work(graph);
        TRY(graph_check(graph));
        TRY(stream_enqueue(stream, &work));
        return graph_check(graph); // the communicator may have failed before this work was noted
    }
    pthread_mutex_lock(&graph->lock);
    Replaying next = graph->replaying;
    kcc_status status = replay_unsettled(graph, stream, &next);
    graph->replaying = next;
    pthread_mutex_unlock(&graph->lock);
    return status;
}
