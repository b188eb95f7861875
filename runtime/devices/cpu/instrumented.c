#include "runtime/devices/cpu/instrumented.h"

#include <string.h>

static size_t arguments_offset(const Function *function) {
    return (function->slot_bytes + alignof(CheckArgument) - 1) & -alignof(CheckArgument);
}

static size_t shared_bytes(const Dispatch *dispatch) {
    size_t fixed = dispatch->function->image->fixed_shared_bytes;
    if (!dispatch->sized_shared) return fixed;
    return ((fixed + CPU_SHARED_ALIGNMENT - 1) & -(size_t)CPU_SHARED_ALIGNMENT) + dispatch->sized_shared;
}

static CheckArgument argument_describe(const Launch *launch, uint32_t index) {
    const kcc_tensor *tensor = launch_tensor(launch, index);
    if (!tensor) return (CheckArgument){0};
    uintptr_t start = (uintptr_t)tensor->storage->base;
    bool is_writable = launch->image->parameters.items[index].writable;
    CheckObject held;
    bool is_hosts = launch->image->polls &&
                    (!cpu_memory_find(launch->stream->object.device, start, &held) || held.is_hosts);
    return (CheckArgument){(uintptr_t)tensor->data,
                           {start, start + tensor->storage->size,
                            is_writable ? CHECK_WRITABLE : CHECK_READ_ONLY, .is_argument = true,
                            .is_hosts = is_hosts}};
}

kcc_status check_enqueue(const Launch *launch, Work work) {
    alignas(max_align_t) char data[FUNCTION_MAX_SLOT_BYTES + FUNCTION_MAX_SLOTS * sizeof(CheckArgument)];
    memcpy(data, work.command.data, work.command.size);
    size_t offset = arguments_offset(work.command.dispatch->function),
           count = launch->image->parameters.count;
    for (size_t i = 0; i < count; i++) {
        CheckArgument argument = argument_describe(launch, (uint32_t)i);
        memcpy(data + offset + i * sizeof argument, &argument, sizeof argument);
    }
    work.command.data = data;
    work.command.size = offset + count * sizeof(CheckArgument);
    return stream_enqueue(launch->stream, &work);
}

static bool allocation_locate(void *device, uintptr_t address, CheckObject *found) {
    return cpu_memory_find(device, address, found);
}

static bool trial_stands(kcc_device *device, Runner **runner, CpuLaunch run, const CheckLaunch *launch) {
    const Dispatch *dispatch = run.dispatch;
    const ImageKernel *image = dispatch->function->image;
    if (dispatch->cooperative || image->polls || image->prints) return false;
    run.trial = trial_start(launch, (size_t)device->info.processors);
    return run.trial && trial_finish(run.trial, workers_run(&cpu_of(device)->workers, runner, run));
}

static bool launch_watch(kcc_device *device, Runner **runner, CpuLaunch run, char **report) {
    const Dispatch *dispatch = run.dispatch;
    const ImageKernel *image = dispatch->function->image;
    size_t offset = arguments_offset(dispatch->function);
    CheckLaunch launch = {.kernel = image->name,
                          .shared_bytes = shared_bytes(dispatch),
                          .arguments = (const CheckArgument *)((const char *)run.slots + offset),
                          .argument_count = image->parameters.count,
                          .locate = allocation_locate,
                          .context = device,
                          .company = &cpu_of(device)->company,
                          .hooks = &runner_hooks,
                          .claim = run.channel->claim,
                          .memory_budget = device->info.memory_bytes / 2};
    memcpy(launch.grid, dispatch->grid, sizeof launch.grid);
    memcpy(launch.block, dispatch->block, sizeof launch.block);
    if (trial_stands(device, runner, run, &launch)) return true;
    Checker *checker = run.checker = checker_new(&launch);
    if (!checker) return false;
    bool ran = workers_run(&cpu_of(device)->workers, runner, run);
    const char *text = NULL;
    ran &= checker_report(checker, &text);
    if (text && !(*report = strdup(text))) ran = false;
    checker_free(checker);
    return ran;
}

bool check_run(kcc_device *device, Runner **runner, CpuLaunch run, char **report) {
    CheckCompany *company = &cpu_of(device)->company;
    company->busy_launches++;
    bool ran = launch_watch(device, runner, run, report);
    company->busy_launches--;
    return ran;
}
