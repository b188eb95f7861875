#include "runtime/check/device.h"

#include <string.h>

static size_t objects_offset(const Function *function) {
    return (function->slot_bytes + alignof(CheckObject) - 1) & -alignof(CheckObject);
}

kcc_status check_enqueue(const Launch *launch, Work work) {
    alignas(max_align_t) char data[FUNCTION_MAX_SLOT_BYTES + FUNCTION_MAX_SLOTS * sizeof(CheckObject)] = {0};
    memcpy(data, work.command.data, work.command.size);
    size_t size = objects_offset(work.command.dispatch->function);
    for (uint32_t i = 0; i < launch->image->parameters.count; i++) {
        const kcc_tensor *tensor = launch_tensor(launch, i);
        if (!tensor) continue;
        uintptr_t start = (uintptr_t)tensor->storage->base;
        CheckObject object = {start, start + tensor->storage->size,
                              launch->image->parameters.items[i].writable ? CHECK_WRITABLE : CHECK_READ_ONLY};
        memcpy(data + size, &object, sizeof object);
        size += sizeof object;
    }
    work.command.data = data;
    work.command.size = size;
    return stream_enqueue(launch->stream, &work);
}

static bool allocation_locate(void *device, uintptr_t address, CheckObject *found) {
    size_t size;
    if (!cpu_memory_find(device, &address, &size)) return false;
    *found = (CheckObject){address, address + size, CHECK_WRITABLE};
    return true;
}

bool check_run(kcc_device *device, Runner **runner, const Command *command) {
    const Dispatch *dispatch = command->dispatch;
    const ImageKernel *image = dispatch->function->image;
    size_t offset = objects_offset(dispatch->function), fixed = image->fixed_shared_bytes;
    CheckLaunch launch = {.kernel = image->name,
                          .shared_bytes = dispatch->sized_shared ? ((fixed + CPU_SHARED_ALIGNMENT - 1) &
                                                                    -(size_t)CPU_SHARED_ALIGNMENT) +
                                                                       dispatch->sized_shared
                                                                 : fixed,
                          .arguments = (const CheckObject *)((const char *)command->data + offset),
                          .argument_count = (command->size - offset) / sizeof(CheckObject),
                          .locate = allocation_locate,
                          .context = device,
                          .hooks = &runner_hooks,
                          .claim = device->faults.channel.claim};
    memcpy(launch.grid, dispatch->grid, sizeof launch.grid);
    memcpy(launch.block, dispatch->block, sizeof launch.block);
    Checker *checker = checker_new(&launch);
    if (!checker) return false;
    bool ran = workers_run(&cpu_of(device)->workers, runner,
                           (CpuLaunch){dispatch, command->data, .checker = checker});
    const char *report = checker_report(checker);
    ran &= !report || fault_add_report(device, report);
    checker_free(checker);
    return ran;
}
