// The cpu device's memory. calloc has no aligned form, and only it can leave fresh pages untouched, so each
// allocation is padded, and has a header just before its data.
#include "runtime/devices/cpu/cpu.h"

#include <stdlib.h>

enum { MEMORY_ALIGNMENT = 256 }; // as on a GPU

struct Allocation {
    void *start;
    size_t size;
    kcc_memory memory;
    Allocation *next, **link;
};

static void allocation_list(CpuDevice *cpu, Allocation *allocation) {
    pthread_mutex_lock(&cpu->lock);
    allocation->link = &cpu->allocations;
    if ((allocation->next = cpu->allocations)) allocation->next->link = &allocation->next;
    cpu->allocations = allocation;
    pthread_mutex_unlock(&cpu->lock);
}

static void allocation_unlist(CpuDevice *cpu, Allocation *allocation) {
    pthread_mutex_lock(&cpu->lock);
    if ((*allocation->link = allocation->next)) allocation->next->link = allocation->link;
    pthread_mutex_unlock(&cpu->lock);
}

kcc_status cpu_memory_allocate(kcc_device *device, kcc_memory memory, size_t size, bool zeroed,
                               void **address) {
    size_t padded = size + sizeof(Allocation) + MEMORY_ALIGNMENT;
    char *start = size > device->info.memory_bytes ? NULL : zeroed ? calloc(1, padded) : malloc(padded);
    if (!start)
        return fail(KCC_ERROR_MEMORY, "%s is out of memory: cannot allocate %zu bytes", device->info.id,
                    size);
    Allocation *allocation =
        (Allocation *)(start + -((uintptr_t)start + sizeof(Allocation)) % MEMORY_ALIGNMENT);
    *allocation = (Allocation){.start = start, .size = size, .memory = memory};
    if (device->is_instrumented) allocation_list(cpu_of(device), allocation);
    *address = allocation + 1;
    return KCC_OK;
}

void cpu_memory_free(kcc_device *device, kcc_memory memory, void *address) {
    (void)memory;
    Allocation *allocation = (Allocation *)address - 1;
    if (device->is_instrumented) allocation_unlist(cpu_of(device), allocation);
    free(allocation->start);
}

bool cpu_memory_find(kcc_device *device, uintptr_t address, CheckObject *found) {
    CpuDevice *cpu = cpu_of(device);
    pthread_mutex_lock(&cpu->lock);
    const Allocation *holder = cpu->allocations;
    while (holder && address - (uintptr_t)(holder + 1) > holder->size) holder = holder->next;
    if (holder)
        *found = (CheckObject){(uintptr_t)(holder + 1), (uintptr_t)(holder + 1) + holder->size,
                               CHECK_WRITABLE, .is_host_memory = holder->memory != KCC_MEMORY_DEVICE};
    pthread_mutex_unlock(&cpu->lock);
    return holder;
}
