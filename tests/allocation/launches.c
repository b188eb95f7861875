// Launches of every kind, graphs, queues and the algorithms. On the cpu a kernel may find no memory once it
// is queued, so each step reads what it launched.
#include "tests/allocation/language.h"
#include "tests/allocation/sweep.h"

#include "launched.h"

#include <kcc/algorithms.h>
#include <string.h>

enum { LENGTH = 64 };

#define TWO_BLOCKS KCC_CONFIG(.grid = {2}, .block = {LENGTH / 2})

static kcc_status tensor_create(Scene *scene) {
    return kcc_tensor_create(scene->device, KCC_I32, KCC_SHAPE(LENGTH), &scene->tensor);
}

static kcc_status plain_launch(Scene *scene, const char *name) {
    KCC_TRY(kcc_module_kernel(scene->module, name, &scene->kernel));
    return kcc_launch(scene->kernel, TWO_BLOCKS, scene->tensor);
}

// The second value is too large for the code that was built first.
static kcc_status set_launch(Scene *scene) {
    KCC_TRY(kcc_module_kernel(scene->module, "set", &scene->kernel));
    KCC_TRY(kcc_launch(scene->kernel, TWO_BLOCKS, scene->tensor, 1));
    KCC_TRY(tensor_expect(scene->tensor, 1));
    KCC_TRY(kcc_launch(scene->kernel, TWO_BLOCKS, scene->tensor, 5000000000002));
    return tensor_expect(scene->tensor, 2);
}

static kcc_status variable_set(Scene *scene, const char *name, int value) {
    KCC_SCOPED(tensor) variable = NULL;
    KCC_TRY(kcc_module_variable(scene->module, name, &variable));
    return kcc_tensor_fill(variable, value);
}

// A new instance must see both variables, and a later write of the constant one.
static kcc_status generic_launch(Scene *scene) {
    KCC_TRY(kcc_module_kernel(scene->module, "scale", &scene->kernel));
    EXPECT(kcc_kernel_signature(scene->kernel)->parameters[1].type != KCC_NO_TYPE);
    KCC_TRY(variable_set(scene, "stored", 10));
    for (int offset = 1; offset <= 2; offset++) {
        KCC_TRY(variable_set(scene, "offset", offset));
        KCC_TRY(kcc_launch(scene->kernel, TWO_BLOCKS, scene->tensor, KCC_VALUE((Point){2, 0})));
        KCC_TRY(tensor_expect(scene->tensor, 20 + offset));
    }
    return KCC_OK;
}

static kcc_status fault_expect(Scene *scene, const char *part) {
    kcc_status status = kcc_sync(scene->device);
    EXPECT(status != KCC_OK);
    if (status != KCC_ERROR_FAULT) return status;
    EXPECT(strstr(kcc_last_error(), part) || strstr(kcc_last_error(), "out of host memory"));
    return KCC_OK;
}

static kcc_status overrun_launch(Scene *scene) {
    KCC_TRY(kcc_module_kernel(scene->module, "overrun", &scene->kernel));
    KCC_TRY(kcc_launch(scene->kernel, KCC_CONFIG(.grid = {1}, .block = {LENGTH + 1}), scene->tensor));
    return fault_expect(scene, "out of bounds");
}

static kcc_status race_launch(Scene *scene) {
    KCC_TRY(plain_launch(scene, "race"));
    return fault_expect(scene, "race");
}

static kcc_status pause_launch(Scene *scene) {
    KCC_TRY(plain_launch(scene, "pause"));
    return tensor_expect(scene->tensor, 3);
}

static kcc_status meet_launch(Scene *scene) {
    KCC_TRY(plain_launch(scene, "meet"));
    return tensor_expect(scene->tensor, 4);
}

static kcc_status stream_create(Scene *scene) { return kcc_stream_create(scene->device, scene->streams); }

// The read is on another stream than the kernel, and must hear of its failure all the same.
static kcc_status typed_launch(Scene *scene) {
    KCC_TRY(launched_set(KCC_CONFIG(.threads = {LENGTH}, .stream = scene->streams[0]), scene->tensor, 6));
    return tensor_expect(scene->tensor, 6);
}

static kcc_status graph_fill(Scene *scene, kcc_stream *stream) {
    KCC_TRY(kcc_tensor_fill_async(scene->tensor, 0, stream));
    return launched_set(KCC_CONFIG(.threads = {LENGTH}, .stream = stream), scene->tensor, 8);
}

static kcc_status graph_nest(Scene *scene, kcc_stream *stream) {
    return kcc_graph_launch(scene->graph, stream);
}

static kcc_status graph_record(Scene *scene, kcc_status (*fill)(Scene *scene, kcc_stream *stream)) {
    kcc_graph *graph = NULL;
    KCC_TRY(kcc_graph_begin(scene->streams[0]));
    kcc_status filled = fill(scene, scene->streams[0]);
    KCC_TRY(kcc_graph_end(scene->streams[0], &graph));
    KCC_TRY(filled);
    kcc_graph_free(scene->graph);
    scene->graph = graph;
    return KCC_OK;
}

static kcc_status graph_launch(Scene *scene) {
    KCC_TRY(graph_record(scene, graph_fill));
    KCC_TRY(graph_record(scene, graph_nest));
    KCC_TRY(kcc_graph_launch(scene->graph, NULL));
    return tensor_expect(scene->tensor, 8);
}

static kcc_status echo_launch(Scene *scene) {
    KCC_SCOPED(queue) in = NULL;
    KCC_SCOPED(queue) out = NULL;
    KCC_SCOPED(queue) unused = NULL;
    KCC_TRY(kcc_queue_create(scene->device, KCC_QUEUE_HOST, sizeof(int), 4, &in));
    KCC_TRY(kcc_queue_create(scene->device, KCC_QUEUE_HOST, sizeof(int), 4, &out));
    KCC_TRY(kcc_queue_create(scene->device, KCC_QUEUE_KERNELS, sizeof(int), 4, &unused));
    int message = 0;
    KCC_TRY(kcc_queue_push(in, &(int){12}, sizeof message, 0));
    KCC_TRY(launched_echo(KCC_CONFIG(.grid = {1}, .stream = scene->streams[0]), in, out));
    KCC_TRY(kcc_queue_pop(out, &message, sizeof message, KCC_FOREVER));
    EXPECT(message == 12);
    return kcc_queue_stop(in);
}

// Long enough to need scratch memory.
static kcc_status ones_create(Scene *scene) {
    KCC_TRY(kcc_tensor_create(scene->device, KCC_I32, KCC_SHAPE(5000), &scene->tensor));
    return kcc_tensor_fill(scene->tensor, 1);
}

static kcc_status ones_sum(Scene *scene) {
    KCC_SCOPED(tensor) total = NULL;
    KCC_TRY(kcc_tensor_create(scene->device, KCC_I32, KCC_SHAPE(1), &total));
    KCC_TRY(kcc_map_reduce("a * x", KCC_SUM, total, KCC_INPUTS("a, x", 2, scene->tensor), scene->streams[0]));
    return tensor_expect(total, 10000);
}

static kcc_status sum_record(Scene *scene, kcc_stream *stream) {
    KCC_SCOPED(tensor) total = NULL;
    KCC_TRY(kcc_tensor_create(scene->device, KCC_I32, KCC_SHAPE(1), &total));
    return kcc_map_reduce("a * x", KCC_SUM, total, KCC_INPUTS("a, x", 2, scene->tensor), stream);
}

static kcc_status sum_replay(Scene *scene) {
    KCC_TRY(graph_record(scene, sum_record));
    KCC_TRY(kcc_graph_launch(scene->graph, NULL));
    KCC_TRY(kcc_stream_release_scratch(scene->streams[0]));
    return kcc_sync(scene->device);
}

#define START scene_open, tensor_create

const Scenario launch_scenarios[] = {
    {"instances", .steps = {START, scene_load, set_launch, generic_launch}},
    {"waits", .steps = {START, scene_load, overrun_launch, pause_launch, meet_launch}},
    {"check", {START, scene_load, race_launch, pause_launch, meet_launch}, .subject = "check"},
    {"bundle", .steps = {START, stream_create, typed_launch, graph_launch, echo_launch}},
    {"algorithms", .steps = {scene_open, stream_create, ones_create, ones_sum, sum_replay}},
    {0}};
