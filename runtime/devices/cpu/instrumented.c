// Runs a launch under the checker: speculatively on all cores if it can, and else serially.

#include <string.h>

#include "runtime/devices/cpu/cpu.h"

static size_t shared_bytes(const Dispatch *dispatch) {
    size_t fixed = dispatch->function->image->fixed_shared_bytes;
    if (!dispatch->sized_shared) return fixed;
    return ((fixed + CPU_SHARED_ALIGNMENT - 1) & -(size_t)CPU_SHARED_ALIGNMENT) + dispatch->sized_shared;
}

static CheckArgument argument_describe(kcc_device *device, const CpuLaunch *run, uint32_t index) {
    const Function *function = run->dispatch->function;
    TensorBounds bounds = ((const TensorBounds *)((const char *)run->slots + bounds_offset(function)))[index];
    if (!bounds.address) return (CheckArgument){0};
    bool is_writable = function->image->parameters.items[index].writable;
    CheckObject held;
    bool is_host_memory =
        function->image->polls && (!cpu_memory_find(device, bounds.start, &held) || held.is_host_memory);
    return (CheckArgument){bounds.address,
                           {bounds.start, bounds.end, is_writable ? CHECK_WRITABLE : CHECK_READ_ONLY,
                            .is_argument = true, .is_host_memory = is_host_memory}};
}

static bool allocation_locate(void *device, uintptr_t address, CheckObject *found) {
    return cpu_memory_find(device, address, found);
}

static bool speculative_run(kcc_device *device, Runner **runner, CpuLaunch run, const CheckLaunch *launch) {
    const Dispatch *dispatch = run.dispatch;
    const ImageKernel *image = dispatch->function->image;
    if (dispatch->cooperative || image->polls || image->prints) return false;
    run.speculation = speculation_start(launch, (size_t)device->info.processors);
    return run.speculation &&
           speculation_finish(run.speculation, workers_run(&cpu_of(device)->workers, runner, run));
}

static bool launch_check(kcc_device *device, Runner **runner, CpuLaunch run, char **report) {
    const Dispatch *dispatch = run.dispatch;
    const ImageKernel *image = dispatch->function->image;
    CheckArgument arguments[image->parameters.count + 1]; // this may be a waiting thread's small stack
    for (uint32_t i = 0; i < image->parameters.count; i++) arguments[i] = argument_describe(device, &run, i);
    CheckLaunch launch = {.kernel = image->name,
                          .shared_bytes = shared_bytes(dispatch),
                          .arguments = arguments,
                          .argument_count = image->parameters.count,
                          .locate = allocation_locate,
                          .context = device,
                          .activity = &cpu_of(device)->activity,
                          .hooks = &runner_hooks,
                          .claim = run.channel->claim,
                          .memory_budget = device->info.memory_bytes / 2};
    memcpy(launch.grid, dispatch->grid, sizeof launch.grid);
    memcpy(launch.block, dispatch->block, sizeof launch.block);
    if (speculative_run(device, runner, run, &launch)) return true;
    Checker *checker = run.checker = checker_new(&launch);
    if (!checker) return false;
    bool ran = workers_run(&cpu_of(device)->workers, runner, run);
    const char *text = NULL;
    ran &= checker_report(checker, &text);
    if (text && !(*report = strdup(text))) ran = false;
    checker_free(checker);
    return ran;
}

bool instrumented_run(kcc_device *device, Runner **runner, CpuLaunch run, char **report) {
    DeviceActivity *activity = &cpu_of(device)->activity;
    activity->busy_launches++;
    bool ran = launch_check(device, runner, run, report);
    activity->busy_launches--;
    return ran;
}
