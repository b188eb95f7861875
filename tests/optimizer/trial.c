#include "tests/optimizer/trial.h"

#include "tests/harness/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Storage {
    const Element *element;
    kcc_tensor *tensor;
    size_t size;
    char *before, *expected, *found;
} Storage;

typedef struct Runner {
    Arena *arena;
    kcc_device *device;
    const Program *program;
    bool is_scalar;
    Trial *trial;
    Storage *storages;
    kcc_argument *arguments;
    Vec(kcc_tensor *) tensors;
    kcc_module *modules[2]; // by whether it is optimized
    const char *error;
} Runner;

// Returns whether all has gone well so far.
static bool succeeds(Runner *runner, kcc_status status) {
    if (status && !runner->error) runner->error = arena_format(runner->arena, "%s", kcc_last_error());
    return !runner->error;
}

static void storage_fill(Storage *storage, Random *random) {
    const Element *element = storage->element;
    for (size_t i = 0; i < storage->size; i++) storage->before[i] = (char)random_bits(random);
    for (size_t at = 0; at < storage->size && element->float_size; at += element->size) {
        double number = (double)random_between(random, -9000, 9000) / 777;
        float single = (float)number;
        memcpy(storage->before + at, element->float_size == sizeof single ? (void *)&single : &number,
               element->float_size);
    }
}

static Storage storage_make(Runner *runner, const Buffer *buffer, Random *random) {
    const Element *element = buffer->element;
    size_t size = (size_t)buffer->count * element->size;
    char *bytes = arena_allocate(runner->arena, 3, size);
    Storage storage = {element, NULL, size, bytes, bytes + size, bytes + 2 * size};
    storage_fill(&storage, random);
    kcc_type type =
        element->scalar ? element->scalar : kcc_type_struct(element->name, element->size, element->alignment);
    succeeds(runner, kcc_tensor_create(runner->device, type, KCC_SHAPE(buffer->count), &storage.tensor));
    vec_push(runner->arena, &runner->tensors, storage.tensor);
    return storage;
}

static kcc_tensor *tensor_slice(Runner *runner, const kcc_tensor *tensor, int dimension, int64_t begin,
                                int64_t length) {
    kcc_tensor *slice;
    succeeds(runner, kcc_tensor_slice(tensor, dimension, begin, begin + length, &slice));
    vec_push(runner->arena, &runner->tensors, slice);
    return slice;
}

static kcc_argument argument_make(Runner *runner, const Argument *argument) {
    const View *view = &argument->view;
    if (!view->rank) return KCC_ARGUMENT(argument->number);
    kcc_shape room = {.rank = view->rank};
    memcpy(room.extents, view->room, sizeof view->room);
    kcc_tensor *tensor =
        tensor_slice(runner, runner->storages[view->buffer].tensor, 0, view->offset, view_stride(view, -1));
    succeeds(runner, kcc_tensor_reshape(tensor, room, &tensor));
    vec_push(runner->arena, &runner->tensors, tensor);
    for (int i = 0; i < view->rank; i++) tensor = tensor_slice(runner, tensor, i, 0, view->extents[i]);
    return KCC_ARGUMENT(tensor);
}

static void arguments_make(Runner *runner) {
    const Program *program = runner->program;
    Random random = {~program->seed};
    runner->storages = arena_array(runner->arena, Storage, program->buffers.count);
    runner->arguments = arena_array(runner->arena, kcc_argument, program->arguments.count);
    for (uint32_t i = 0; i < program->buffers.count; i++)
        runner->storages[i] = storage_make(runner, &program->buffers.items[i], &random);
    for (uint32_t i = 0; i < program->arguments.count; i++)
        runner->arguments[i] = argument_make(runner, &program->arguments.items[i]);
}

static kcc_kernel *kernel_compile(Runner *runner, bool optimize) {
    kcc_options options = {
        .name = "random.kc", .no_optimize = !optimize, .debug = runner->is_scalar, .no_cache = true};
    kcc_module **module = &runner->modules[optimize];
    kcc_kernel *kernel = NULL;
    if (succeeds(runner, kcc_module_compile(runner->device, runner->program->source, &options, module)))
        succeeds(runner, kcc_module_kernel(*module, "random", &kernel));
    return kernel;
}

// Leaves the buffers in `found`, and returns whether the kernel faulted.
static bool kernel_run(Runner *runner, kcc_kernel *kernel, int candidate) {
    const Program *program = runner->program;
    Storage *end = runner->storages + program->buffers.count;
    kcc_config config = {0};
    memcpy(config.grid, program->grid, sizeof config.grid);
    memcpy(config.block, program->block, sizeof config.block);
    for (Storage *storage = runner->storages; storage < end; storage++)
        succeeds(runner, kcc_tensor_write(storage->tensor, storage->before, storage->size));
    if (!succeeds(runner, kcc_tuning_pin(kernel, candidate)) ||
        !succeeds(runner, kcc_launch_with(kernel, config, runner->arguments, program->arguments.count)))
        return false;
    kcc_status status = kcc_sync(runner->device);
    bool faults = status == KCC_ERROR_FAULT;
    if (faults) status = KCC_OK;
    for (Storage *storage = runner->storages; storage < end && succeeds(runner, status); storage++)
        status = kcc_tensor_read(storage->tensor, storage->found, storage->size);
    succeeds(runner, status);
    return faults;
}

static bool is_nan(const char *bytes, size_t size) {
    float single = 0;
    double number = 0;
    memcpy(size == sizeof single ? (void *)&single : &number, bytes, size);
    return isnan(single) || isnan(number);
}

// Two NaNs may differ in their payloads.
static void storage_compare(Runner *runner, const Storage *storage) {
    const Element *element = storage->element;
    for (size_t index = 0, at = 0; at < storage->size && !runner->error; index++, at += element->size) {
        const char *a = storage->expected + at, *b = storage->found + at;
        size_t skipped =
            is_nan(a, element->float_size) && is_nan(b, element->float_size) ? element->float_size : 0;
        if (memcmp(a + skipped, b + skipped, element->size - skipped) != 0)
            runner->error = arena_format(runner->arena, "element %zu of buffer %td differs", index,
                                         storage - runner->storages);
    }
}

static bool view_holds(const View *view, int64_t element) {
    int64_t at = element - view->offset;
    bool holds = at >= 0 && at < view_stride(view, -1);
    for (int i = 0; i < view->rank; i++)
        holds &= at / view_stride(view, i) % view->room[i] < view->extents[i];
    return holds;
}

// After a fault the outputs may hold anything, but all memory around them is as it was.
static void outputs_excuse(Runner *runner) {
    vec_each (argument, &runner->program->arguments) {
        if (!argument->is_written) continue;
        Storage *storage = &runner->storages[argument->view.buffer];
        for (size_t at = 0, size = storage->element->size; at < storage->size; at += size)
            if (view_holds(&argument->view, (int64_t)(at / size)))
                memcpy(storage->found + at, storage->before + at, size);
    }
}

static void variant_compare(Runner *runner, kcc_kernel *kernel, int candidate) {
    bool faults = kernel_run(runner, kernel, candidate);
    if (faults != runner->trial->faults && !runner->error)
        runner->error = faults ? arena_format(runner->arena, "it faults, and the reference does not: %s",
                                              kcc_last_error())
                               : "it misses the reference's fault";
    if (faults) outputs_excuse(runner);
    for (uint32_t i = 0; i < runner->program->buffers.count; i++)
        storage_compare(runner, &runner->storages[i]);
    char *explanation = NULL;
    kcc_tuning_explain(kernel, &explanation);
    runner->trial->variants++;
    runner->trial->tiled += explanation && strstr(explanation, "interior:");
    if (runner->error)
        runner->error =
            arena_format(runner->arena, "%s: %s\n%s",
                         candidate == KCC_GENERAL ? "the general variant"
                                                  : arena_format(runner->arena, "candidate %d", candidate),
                         runner->error, explanation ? explanation : "");
    free(explanation);
}

static void variants_compare(Runner *runner) {
    kcc_kernel *reference = kernel_compile(runner, false), *kernel = kernel_compile(runner, true);
    if (runner->error) return;
    runner->trial->faults = kernel_run(runner, reference, KCC_GENERAL);
    for (uint32_t i = 0; i < runner->program->buffers.count; i++) {
        Storage *storage = &runner->storages[i];
        memcpy(storage->expected, runner->trial->faults ? storage->before : storage->found, storage->size);
    }
    if (!runner->error) variant_compare(runner, kernel, KCC_GENERAL);
    kcc_tuning tuning = {.candidates = 1};
    for (int candidate = 0; candidate < tuning.candidates && !runner->error; candidate++) {
        variant_compare(runner, kernel, candidate);
        succeeds(runner, kcc_tuning_describe(kernel, &tuning));
    }
}

const char *trial_run(Arena *arena, kcc_device *device, const Program *program, bool is_scalar,
                      Trial *trial) {
    Runner runner = {
        .arena = arena, .device = device, .program = program, .is_scalar = is_scalar, .trial = trial};
    *trial = (Trial){0};
    arguments_make(&runner);
    if (!runner.error) variants_compare(&runner);
    vec_each (tensor, &runner.tensors) kcc_tensor_free(*tensor);
    for (size_t i = 0; i < COUNT_OF(runner.modules); i++) kcc_module_free(runner.modules[i]);
    return runner.error;
}
