// Launching. The common path allocates nothing and reads only the manifest.
#include "runtime/launch/launch.h"

#include "runtime/core/log.h"
#include "runtime/tuner/tuner.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

kcc_status launch_start(Launch *launch, kcc_kernel *kernel, const kcc_argument *arguments, size_t count) {
    TRY(kernel_select(kernel, arguments, count, &launch->instance));
    const Function *function = &launch->instance->function;
    launch->image = function->image;
    launch->arguments = arguments;
    launch->recorded = NULL;
    launch->dispatch = (Dispatch){.function = function};
    launch->resources[0] = module_resource(kernel->module);
    if (function->manifest->variables.count) launch->resources[0].access = ACCESS_WRITES;
    launch->resource_count = 1;
    if (function->image->polls || launch->instance->unit->build.is_foreign)
        launch->resources[launch->resource_count++] = open_ended_resource(kernel->module->object.device);
    launch->values[0] = 0; // the unused operand of a conversion
    memset(launch->slots, 0, function->slot_bytes);
    return KCC_OK;
}

static bool launch_is_small(const Launch *launch) {
    const Dispatch *dispatch = &launch->dispatch;
    bool is_small = !launch->image->assumption || launch->values[launch->image->assumption];
    for (int axis = 0; axis < 3; axis++)
        is_small &= (int64_t)dispatch->grid[axis] * dispatch->block[axis] < IMAGE_SMALL_LIMIT;
    for (uint32_t i = 0; i < launch->image->slots.count; i++) {
        const ImageSlot *slot = &launch->image->slots.items[i];
        if (!slot->most) continue;
        int64_t value = launch_slot(launch, i);
        is_small &= value >= slot->least && value <= slot->most;
    }
    for (uint32_t i = 0; i < launch->image->parameters.count; i++) {
        const kcc_tensor *tensor = launch_tensor(launch, i);
        if (tensor && launch->image->parameters.items[i].rank > 1)
            is_small &= tensor->end - tensor->begin <
                        (int64_t)IMAGE_SMALL_LIMIT * launch->image->parameters.items[i].type.size;
    }
    return is_small;
}

// Switches to the code for large launches, if the 32-bit version does not suit. A launch with no threads runs
// nothing, so it never switches.
static kcc_status launch_choose_code(Launch *launch, kcc_kernel *kernel, const kcc_config *config) {
    if (!launch->image->assumes_small || !launch->dispatch.grid[0] || launch_is_small(launch)) return KCC_OK;
    TRY(instance_enlarge(kernel, &launch->instance));
    launch->dispatch.function = &launch->instance->function;
    launch->image = launch->instance->function.image;
    TRY(launch_set_geometry(launch, config)); // this code's blocks may hold fewer threads
    launch_evaluate(launch);
    return KCC_OK;
}

static kcc_status launch_prepare(Launch *launch, kcc_kernel *kernel, const kcc_config *config,
                                 const kcc_argument *arguments, size_t count) {
    launch->stream = config->stream;
    TRY(device_check(kernel->module->object.device));
    TRY(stream_resolve(kernel->module->object.device, &launch->stream));
    TRY(launch_start(launch, kernel, arguments, count));
    TRY(launch_bind(launch, false));
    TRY(launch_set_geometry(launch, config));
    launch_evaluate(launch);
    TRY(launch_check_shapes(launch));
    TRY(launch_choose_code(launch, kernel, config));
    return launch_size_shared(launch);
}

static kcc_status launch_check_resident(const Launch *launch) {
    kcc_device *device = launch->stream->object.device;
    int64_t resident = 0, blocks = (int64_t)dispatch_block_count(&launch->dispatch);
    TRY(device->backend->resident_blocks(device, &launch->dispatch, &resident));
    if (blocks <= resident) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT,
                "a cooperative launch runs all its blocks at once, and %s holds %" PRId64
                " of these, not %" PRId64,
                device->info.id, resident, blocks);
}

// Out of line, so that other launches do not pay for its frame.
__attribute__((noinline)) static kcc_status enqueue_with_bounds(const Launch *launch, Work work) {
    alignas(max_align_t) char data[FUNCTION_MAX_SLOT_BYTES + FUNCTION_MAX_SLOTS * sizeof(TensorBounds)];
    memcpy(data, work.command.data, work.command.size);
    size_t size = bounds_offset(work.command.dispatch->function);
    for (uint32_t i = 0; i < launch->image->parameters.count; i++, size += sizeof(TensorBounds)) {
        const kcc_tensor *tensor = launch_tensor(launch, i);
        TensorBounds bounds = {0};
        if (tensor) {
            uintptr_t start = (uintptr_t)tensor->storage->base;
            bounds = (TensorBounds){(uintptr_t)tensor->data, start, start + tensor->storage->size};
        }
        memcpy(data + size, &bounds, sizeof bounds);
    }
    work.command.data = data;
    work.command.size = size;
    return stream_enqueue(launch->stream, &work);
}

kcc_status launch_submit(const Launch *launch, const Dispatch *dispatch) {
    assert(launch->resource_count <= COUNT_OF(launch->resources));
    const uint32_t *grid = dispatch->grid, *block = dispatch->block;
    if (launch->stream->object.device->logs_launches)
        log_line("launching %s: grid %ux%ux%u, block %ux%ux%u", dispatch->function->image->entry, grid[0],
                 grid[1], grid[2], block[0], block[1], block[2]);
    const kcc_device *device = launch->stream->object.device;
    Work work = {{COMMAND_LAUNCH, launch->slots, dispatch->function->slot_bytes, .dispatch = dispatch},
                 launch->resources,
                 launch->resource_count,
                 launch->image->name,
                 launch->recorded,
                 .may_fail = dispatch->function->image->reporting || !device->info.is_gpu};
    return device->is_instrumented ? enqueue_with_bounds(launch, work)
                                   : stream_enqueue(launch->stream, &work);
}

// A launch goes to the backlog if others are there before it, or if the tuner would keep it waiting.
static kcc_status launch_queue(Launch *launch, kcc_kernel *kernel) {
    kcc_device *device = launch->stream->object.device;
    if (!backlog_is_joined(&device->backlog)) {
        if (backlog_is_ahead(&device->backlog) && launch_may_defer(launch) && launch_defer(launch, kernel))
            return KCC_OK;
        TRY(device_enter(device));
    }
    Hold hold = {launch->stream, .launch = launch};
    TRY(tuner_launch(kernel, launch, &hold));
    if (!hold.is_cut || launch_defer(launch, kernel)) return KCC_OK;
    return tuner_launch(kernel, launch, &(Hold){launch->stream, .launch = NULL});
}

static kcc_status launch_run(Launch *launch, kcc_kernel *kernel) {
    if (kernel->latest != launch->instance) kernel->latest = launch->instance;
    if (!launch->dispatch.grid[0]) return KCC_OK;
    if (launch->dispatch.cooperative) TRY(launch_check_resident(launch));
    Unit *unit = launch->instance->unit;
    if (unit->uses.fault_log) launch->resources[launch->resource_count++] = unit_resource(unit);
    return launch_queue(launch, kernel);
}

// Names the kernel in the message of a call that was wrong.
static kcc_status launch_explain(const kcc_kernel *kernel, kcc_status status) {
    if (status != KCC_ERROR_ARGUMENT && status != KCC_ERROR_NOT_FOUND) return status;
    return fail(status, "cannot launch '%s': %s", kernel->image->name, kcc_last_error());
}

kcc_status kcc_launch_with(kcc_kernel *kernel, kcc_config config, const kcc_argument *arguments,
                           size_t count) {
    REQUIRE(kernel);
    if (count) REQUIRE(arguments);
    Launch launch;
    kcc_status status = launch_prepare(&launch, kernel, &config, arguments, count);
    return launch_explain(kernel, status == KCC_OK ? launch_run(&launch, kernel) : status);
}

kcc_status kcc_kernel_resident_blocks(kcc_kernel *kernel, kcc_config config, const kcc_argument *arguments,
                                      size_t count, int64_t *blocks) {
    REQUIRE(kernel);
    if (count) REQUIRE(arguments);
    REQUIRE(blocks);
    if (!config.grid[0]) config.grid[0] = KCC_EMPTY; // no count is needed
    Launch launch;
    TRY(launch_explain(kernel, launch_prepare(&launch, kernel, &config, arguments, count)));
    kcc_device *device = kernel->module->object.device;
    return device->backend->resident_blocks(device, &launch.dispatch, blocks);
}
