// The tuner. A launch must give the right values whatever becomes of its tuning.
#include "tests/allocation/sweep.h"

#include <stdlib.h>

enum { LENGTH = 1024, MOST_ROUNDS = 1000 };

// It is slow enough for a graph of it to be worth tuning. An odd number stays odd.
static kcc_status kernel_load(Scene *scene) {
    static const char source[] = "[kernel] void set(int a[N]) {\n"
                                 "    unsigned x = 2 * globalIdx.x + 1;\n"
                                 "    for (int i = 0; i < 200; i++) x = x * x + (x >> 1 << 1);\n"
                                 "    if (globalIdx.x < N) a[globalIdx.x] = x != 0;\n"
                                 "}";
    KCC_TRY(kcc_module_compile(scene->device, source, NULL, &scene->module));
    KCC_TRY(kcc_tensor_create(scene->device, KCC_I32, KCC_SHAPE(LENGTH), &scene->tensor));
    return kcc_module_kernel(scene->module, "set", &scene->kernel);
}

static kcc_status kernel_launch(Scene *scene) {
    KCC_TRY(kcc_tensor_fill(scene->tensor, 0));
    KCC_TRY(kcc_launch(scene->kernel, KCC_CONFIG(.threads = {LENGTH}), scene->tensor));
    return tensor_expect(scene->tensor, 1);
}

// Under a shortage that lasts, a launch fails or the tuner gives up.
static kcc_status kernel_settle(Scene *scene) {
    kcc_tuning tuning = {0};
    for (int round = 0; round < MOST_ROUNDS && !tuning.settled; round++) {
        KCC_TRY(kernel_launch(scene));
        KCC_TRY(kcc_tuning_wait(scene->kernel, &tuning));
    }
    char *text = NULL;
    if (!tuning.settled) {
        shortage_end();
        KCC_TRY(kcc_tuning_explain(scene->kernel, &text));
        sweep_fail("the tuner did not settle:\n%s", text);
    }
    return kernel_launch(scene);
}

static kcc_status graph_record(Scene *scene) {
    kcc_stream *stream = kcc_device_stream(scene->device);
    KCC_TRY(kcc_graph_begin(stream));
    kcc_status launched = kcc_launch(scene->kernel, KCC_CONFIG(.threads = {LENGTH}), scene->tensor);
    KCC_TRY(kcc_graph_end(stream, &scene->graph));
    return launched;
}

// The graph is timed, runs command by command, and is built again with the winner.
static kcc_status graph_replay(Scene *scene) {
    for (int replay = 0; replay < 5; replay++) {
        KCC_TRY(kcc_tensor_fill(scene->tensor, 0));
        KCC_TRY(kcc_graph_launch(scene->graph, NULL));
        KCC_TRY(tensor_expect(scene->tensor, 1));
    }
    return KCC_OK;
}

static kcc_status kernel_explain(Scene *scene) {
    char *text = NULL;
    KCC_TRY(kcc_tuning_explain(scene->kernel, &text));
    free(text);
    return KCC_OK;
}

static kcc_status kernel_pin(Scene *scene) {
    KCC_TRY(kcc_tuning_pin(scene->kernel, 0));
    return kernel_launch(scene);
}

// One launch has the helpers build them, and leaves their trials for later. Pinning would not do: it uses the
// wrapped compiler, whose builds the helpers do not find in the cache.
static kcc_status candidates_build(Scene *scene) {
    KCC_TRY(kernel_launch(scene));
    return kcc_tuning_wait(scene->kernel, NULL);
}

// On the cpu, the first trial of any kernel compiles the one that compares.
static kcc_status comparison_build(Scene *scene) {
    KCC_TRY(kcc_module_compile(scene->device, "[kernel] void other(int a[N]) { a[globalIdx.x] = 1; }", NULL,
                               &scene->module));
    KCC_TRY(kcc_module_kernel(scene->module, "other", &scene->kernel));
    return kernel_settle(scene);
}

// Leaves the candidates in the cache, and the result too if `settles`. Later runs store nothing.
static kcc_status cache_prepare(Scene *scene, bool settles) {
    if (getenv("KCC_CACHE_MB")) return KCC_OK;
    setenv("KCC_TUNE", "auto", true);
    KCC_SCOPED(device) device = NULL;
    KCC_TRY(kcc_device_open(scene->subject, &device));
    Scene own = {.device = device};
    KCC_TRY(kernel_load(&own));
    KCC_TRY(settles ? kernel_settle(&own) : candidates_build(&own));
    KCC_TRY(comparison_build(&own));
    setenv("KCC_CACHE_MB", "0", true);
    return KCC_OK;
}

static kcc_status candidates_prepare(Scene *scene) { return cache_prepare(scene, false); }
static kcc_status result_prepare(Scene *scene) { return cache_prepare(scene, true); }

#define STEPS {scene_open, kernel_load, graph_record, kernel_settle, graph_replay, kernel_explain}

const Scenario tuning_scenarios[] = {
    {"search", STEPS, .before_each = candidates_prepare},
    {"result", STEPS, .before_each = result_prepare},
    {"pinned", .steps = {scene_open, kernel_load, kernel_pin, kernel_explain}},
    {0}};
