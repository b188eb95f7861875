// The parts of the cpu device's backend. With `is_instrumented` set, it is the check device.
#pragma once

#include "runtime/core/device.h"
#include "runtime/devices/cpu/workers.h"

typedef struct Allocation Allocation;

typedef struct CpuDevice {
    Workers workers;
    pthread_mutex_t lock;
    Allocation *allocations; // kept only by the check device
    DeviceActivity activity;
} CpuDevice;

static inline CpuDevice *cpu_of(const kcc_device *device) { return device->native; }

typedef struct CpuGraph {
    const Command *const *commands;
    size_t count;
} CpuGraph;

kcc_status cpu_memory_allocate(kcc_device *device, kcc_memory memory, size_t size, bool zeroed,
                               void **address);
void cpu_memory_free(kcc_device *device, kcc_memory memory, void *address);

// On the check device: finds the allocation that holds `address` or ends there.
bool cpu_memory_find(kcc_device *device, uintptr_t address, CheckObject *found);

kcc_status cpu_stream_create(kcc_device *device, bool is_default, void **stream);
void cpu_stream_destroy(kcc_device *device, void *stream);
void cpu_stream_retire(kcc_device *device, void *stream);
kcc_status cpu_stream_submit(kcc_device *device, void *stream, const Command *command);
kcc_status cpu_stream_sync(kcc_device *device, void *stream);

// Runs a launch on the check device, and sets `*report`, from malloc, if it has one. Returns false if memory
// or threads ran out.
bool instrumented_run(kcc_device *device, Runner **runner, CpuLaunch run, char **report);

// One recording of an event. A wait is for the recording that was the last when the wait was queued.
typedef struct Mark Mark;

// Both return a reference for mark_release. NULL: memory ran out, or the event was never recorded.
Mark *mark_create(void *event);
Mark *mark_latest(void *event);
void mark_release(Mark *mark);
void mark_reach(Mark *mark);
bool mark_query(Mark *mark, bool wait);

kcc_status cpu_event_create(kcc_device *device, bool timed, void **event);
void cpu_event_destroy(kcc_device *device, void *event);
kcc_status cpu_event_query(kcc_device *device, void *event, bool wait, bool *done);
kcc_status cpu_event_elapsed(kcc_device *device, void *start, void *stop, double *milliseconds);
