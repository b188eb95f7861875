#include "tests/optimizer/trial.h"

#include "tests/harness/random.h"
#include "tests/optimizer/plans.h"
#include "tests/optimizer/verdict.h"

#include <stdlib.h>

enum { UNOPTIMIZED_PERIOD = 8, TUNED_ROUNDS = 3, DECOY_LEAST = 16 };

typedef Vec(kcc_argument) Values;

// One build of the program, with its memory.
typedef struct Runner {
    Arena *arena;
    Trial *trial;
    const Program *program;
    Expectation *expectation;
    kcc_module *module;
    kcc_kernel *kernel;
    Vec(kcc_tensor *) tensors; // the buffers, then views of them
    Values *launches;
    char **found;
    const char *error;
    kcc_status status; // that came with it
} Runner;

// Returns whether all has gone well so far.
static bool succeeds(Runner *runner, kcc_status status) {
    if (status && !runner->error) {
        runner->error = arena_format(runner->arena, "%s", kcc_last_error());
        runner->status = status;
    }
    return !runner->error;
}

static kcc_tensor *buffer_make(Runner *runner, const Buffer *buffer) {
    const Element *element = buffer->element;
    kcc_type type = element->scalar ?: kcc_type_struct(element->name, element->size, element->alignment);
    kcc_tensor *tensor;
    succeeds(runner, buffer->variable
                         ? kcc_module_variable(runner->module, buffer->variable, &tensor)
                         : kcc_tensor_create(runner->trial->device, type, KCC_SHAPE(buffer->count), &tensor));
    return tensor;
}

static kcc_tensor *tensor_slice(Runner *runner, const kcc_tensor *tensor, int dimension, int64_t begin,
                                int64_t length) {
    kcc_tensor *slice;
    succeeds(runner, kcc_tensor_slice(tensor, dimension, begin, begin + length, &slice));
    vec_push(runner->arena, &runner->tensors, slice);
    return slice;
}

static kcc_argument view_make(Runner *runner, const View *view) {
    kcc_shape room = {.rank = view->rank};
    memcpy(room.extents, view->room, sizeof view->room);
    kcc_tensor *tensor =
        tensor_slice(runner, runner->tensors.items[view->buffer], 0, view->offset, view_stride(view, -1));
    succeeds(runner, kcc_tensor_reshape(tensor, room, &tensor));
    vec_push(runner->arena, &runner->tensors, tensor);
    for (int i = 0; i < view->rank; i++) tensor = tensor_slice(runner, tensor, i, 0, view->extents[i]);
    return KCC_ARGUMENT(tensor);
}

static Values values_make(Runner *runner, const Arguments *arguments) {
    Values values = {0};
    vec_each (argument, arguments) {
        if (!argument->view.rank)
            vec_push(runner->arena, &values, argument->value);
        else if (!runner->program->buffers.items[argument->view.buffer].variable)
            vec_push(runner->arena, &values, view_make(runner, &argument->view));
    }
    return values;
}

static bool runner_start(Runner *runner, bool optimize) {
    const Program *program = runner->program;
    kcc_options options = {
        .name = program->path, .no_optimize = !optimize, .debug = runner->trial->is_scalar, .no_cache = true};
    if (!succeeds(runner,
                  kcc_module_compile(runner->trial->device, program->source, &options, &runner->module)) ||
        !succeeds(runner, kcc_module_kernel(runner->module, "random", &runner->kernel)))
        return false;
    runner->found = arena_array(runner->arena, char *, program->buffers.count);
    vec_each (buffer, &program->buffers) {
        runner->found[runner->tensors.count] = arena_allocate(runner->arena, 1, buffer_size(buffer));
        vec_push(runner->arena, &runner->tensors, buffer_make(runner, buffer));
    }
    runner->launches = arena_array(runner->arena, Values, program->launches.count);
    for (uint32_t i = 0; i < program->launches.count; i++)
        runner->launches[i] = values_make(runner, &program->launches.items[i]);
    return !runner->error;
}

// Leaves the buffers in `found`, and returns the report of a fault, or NULL.
static const char *launches_run(Runner *runner) {
    const Program *program = runner->program;
    const Buffer *buffers = program->buffers.items;
    for (uint32_t i = 0; i < program->buffers.count; i++)
        succeeds(runner,
                 kcc_tensor_write(runner->tensors.items[i], buffers[i].initial, buffer_size(&buffers[i])));
    for (Values *values = runner->launches; values < runner->launches + program->launches.count; values++)
        if (!runner->error)
            succeeds(runner, kcc_launch_with(runner->kernel, program->config, values->items, values->count));
    kcc_status status = kcc_sync(runner->trial->device);
    const char *report =
        status == KCC_ERROR_FAULT ? arena_format(runner->arena, "%s", kcc_last_error()) : NULL;
    if (!report) succeeds(runner, status);
    for (uint32_t i = 0; i < program->buffers.count && !runner->error; i++) {
        succeeds(runner,
                 kcc_tensor_read(runner->tensors.items[i], runner->found[i], buffer_size(&buffers[i])));
        elements_normalize(buffers[i].element, runner->found[i], buffer_size(&buffers[i]));
    }
    return report;
}

static void approximations_adopt(Runner *runner) {
    for (uint32_t i = 0; i < runner->program->buffers.count; i++) {
        const Buffer *buffer = &runner->program->buffers.items[i];
        if (buffer->content == CONTENT_APPROXIMATIONS)
            memcpy(runner->expectation->buffers[i], runner->found[i], buffer_size(buffer));
    }
}

// Has the pinned candidate built for a launch with other sizes, which is recorded and never runs. If the
// variant admits the program's own launches, it stays.
static void decoy_record(Runner *runner, int candidate) {
    Random random = {runner->program->seed + (uint64_t)candidate};
    kcc_config config = runner->program->config;
    for (int axis = 0; axis < 3; axis++)
        if (config.grid[axis] > 1) config.grid[axis] += random_between(&random, -1, 2);
    Values values = *runner->launches;
    vec_detach(runner->arena, &values);
    vec_each (value, &values)
        if (value->kind == KCC_ARGUMENT_SIGNED && value->as.integer > DECOY_LEAST)
            value->as.integer += random_of(&random, int, 0, 0, -4, -1, 4, 16);
    kcc_graph *graph = NULL;
    if (!succeeds(runner, kcc_stream_create(runner->trial->device, &config.stream))) return;
    if (succeeds(runner, kcc_graph_begin(config.stream))) {
        (void)kcc_launch_with(runner->kernel, config, values.items, values.count); // its shapes may not fit
        succeeds(runner, kcc_graph_end(config.stream, &graph));
    }
    kcc_graph_free(graph);
    kcc_stream_free(config.stream);
}

// Runs what the kernel is pinned to. `is_odd` says that this is a plan that may be illegal.
static void pinned_compare(Runner *runner, bool is_candidate, bool is_odd, const char *title) {
    const char *report = launches_run(runner);
    bool is_refused = runner->status == KCC_ERROR_UNAVAILABLE && is_candidate &&
                      kcc_device_describe(runner->trial->device)->is_gpu;
    if (is_refused || (is_odd && runner->error && strstr(runner->error, "has no such variant: "))) {
        runner->trial->refused += is_refused;
        runner->status = KCC_OK;
        runner->error = NULL;
        return;
    }
    if (!runner->trial->variants++) approximations_adopt(runner);
    if (!runner->error)
        runner->error =
            verdict_give(runner->arena, runner->program, runner->expectation, runner->found, report);
    char *explanation = NULL;
    kcc_tuning_explain(runner->kernel, &explanation);
    runner->trial->tiled += is_candidate && explanation && strstr(explanation, "interior:");
    if (runner->error)
        runner->error = arena_format(runner->arena, "%s: %s\n%s", title, runner->error, explanation ?: "");
    free(explanation);
}

static void variant_compare(Runner *runner, int candidate, const char *title) {
    if (runner->error || !succeeds(runner, kcc_tuning_pin(runner->kernel, candidate))) return;
    if (candidate >= 0 && candidate_is_any_size((uint32_t)candidate) &&
        (runner->program->seed + candidate_rank((uint32_t)candidate)) % 2)
        decoy_record(runner, candidate);
    pinned_compare(runner, candidate >= 0, false, title);
}

static void plan_compare(Runner *runner, uint32_t index) {
    ImagePlan plan = plan_odd(runner->program->seed, index);
    const char *text = plan_print(runner->arena, &plan);
    if (runner->error || !succeeds(runner, kcc_tuning_pin_plan(runner->kernel, text))) return;
    if (plan.any_size && runner->program->seed / 2 % 2) decoy_record(runner, (int)index);
    pinned_compare(runner, true, true, text);
}

static void variants_compare(Runner *runner) {
    variant_compare(runner, KCC_GENERAL, "the general variant");
    kcc_tuning tuning = {.candidates = 1};
    for (int candidate = 0; candidate < tuning.candidates && !runner->error; candidate++) {
        variant_compare(runner, candidate, arena_format(runner->arena, "candidate %d", candidate));
        succeeds(runner, kcc_tuning_describe(runner->kernel, &tuning));
    }
    for (uint32_t i = 0; i < ODD_PLANS; i++) plan_compare(runner, i);
    for (int round = 0; round < TUNED_ROUNDS && runner->program->is_tuned && !runner->error; round++) {
        variant_compare(runner, KCC_UNPINNED, "the tuner's choice");
        succeeds(runner, kcc_tuning_wait(runner->kernel, NULL));
    }
}

static const char *build_try(Runner runner, bool optimize) {
    if (runner_start(&runner, optimize)) {
        if (optimize)
            variants_compare(&runner);
        else
            variant_compare(&runner, KCC_GENERAL, "the -O0 build");
    }
    vec_each (tensor, &runner.tensors) kcc_tensor_free(*tensor);
    kcc_module_free(runner.module);
    return runner.error;
}

const char *trial_run(Arena *arena, Trial *trial, const Program *program, Expectation *expectation) {
    Runner runner = {.arena = arena, .trial = trial, .program = program, .expectation = expectation};
    return build_try(runner, true) ?: program->seed % UNOPTIMIZED_PERIOD ? NULL : build_try(runner, false);
}
