// Large copies of ordinary host memory. The driver stages them on one thread, whose memcpy is slower than the
// bus. Here several lanes, each a thread with two pinned buffers, fill one buffer while the other is on the
// bus.
#include "runtime/devices/cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LANES = 8, CHUNK_BYTES = 2 << 20, SMALLEST_STAGED = 4 * CHUNK_BYTES };

typedef struct Lane {
    Staging *staging;
    pthread_t thread;
    char *buffers[2];
    CUstream streams[2]; // one for each buffer, so that waiting for the buffer is waiting for the stream
    CUresult result;
} Lane;

struct Staging {
    kcc_device *device;
    char *memory;
    int lane_count;
    Lane lanes[MAX_LANES];
    const Copy *copy;
    atomic_size_t taken; // bytes of it
};

void gpu_staging_free(Staging *staging) {
    if (!staging) return;
    for (Lane *lane = staging->lanes; lane < staging->lanes + staging->lane_count; lane++)
        for (int i = 0; i < 2; i++)
            if (lane->streams[i]) (void)driver.cuStreamDestroy(lane->streams[i]);
    if (staging->memory) (void)driver.cuMemFreeHost(staging->memory);
    free(staging);
}

static Staging *staging_create(kcc_device *device) {
    Staging *staging = calloc(1, sizeof *staging);
    if (!staging) return NULL;
    staging->device = device;
    staging->lane_count = system_cores() < MAX_LANES ? system_cores() : MAX_LANES;
    CUresult result =
        driver.cuMemHostAlloc((void **)&staging->memory, (size_t)staging->lane_count * 2 * CHUNK_BYTES, 0);
    for (int i = 0; result == CUDA_SUCCESS && i < 2 * staging->lane_count; i++) {
        Lane *lane = &staging->lanes[i / 2];
        lane->staging = staging;
        lane->buffers[i % 2] = staging->memory + (size_t)i * CHUNK_BYTES;
        result = driver.cuStreamCreate(&lane->streams[i % 2], CU_STREAM_NON_BLOCKING);
    }
    if (result == CUDA_SUCCESS) return staging;
    gpu_staging_free(staging);
    return NULL;
}

typedef struct Chunk {
    size_t offset, size;
} Chunk;

static Chunk chunk_take(Staging *staging) {
    size_t offset = atomic_fetch_add(&staging->taken, CHUNK_BYTES), width = staging->copy->width;
    return (Chunk){offset, offset >= width ? 0 : width - offset < CHUNK_BYTES ? width - offset : CHUNK_BYTES};
}

static CUresult chunk_start(const Lane *lane, int side, Chunk chunk) {
    const Copy *copy = lane->staging->copy;
    char *buffer = lane->buffers[side];
    if (copy->from_host) memcpy(buffer, copy->from + chunk.offset, chunk.size);
    return driver.cuMemcpyAsync(gpu_address(copy->from_host ? copy->to + chunk.offset : buffer),
                                gpu_address(copy->from_host ? buffer : copy->from + chunk.offset), chunk.size,
                                lane->streams[side]);
}

static CUresult chunk_finish(const Lane *lane, int side, Chunk chunk) {
    const Copy *copy = lane->staging->copy;
    CUresult result = driver.cuStreamSynchronize(lane->streams[side]);
    if (copy->to_host) memcpy(copy->to + chunk.offset, lane->buffers[side], chunk.size);
    return result;
}

static void *lane_run(void *context) {
    Lane *lane = context;
    GPU_ENTER(lane->staging->device);
    Chunk previous = {0};
    for (int side = 0;; side = !side) {
        Chunk chunk = lane->result == CUDA_SUCCESS ? chunk_take(lane->staging) : (Chunk){0};
        if (chunk.size) lane->result = chunk_start(lane, side, chunk);
        CUresult result = previous.size ? chunk_finish(lane, !side, previous) : CUDA_SUCCESS;
        if (result != CUDA_SUCCESS) lane->result = result;
        if (!chunk.size) return NULL;
        previous = chunk;
    }
}

// The caller is the first lane, so the copy is made even if no thread can start.
static CUresult staging_run(Staging *staging, const Copy *copy) {
    staging->copy = copy;
    staging->taken = 0;
    Lane *first = staging->lanes, *end = first + 1;
    for (int i = 0; i < staging->lane_count; i++) first[i].result = CUDA_SUCCESS;
    while (end < first + staging->lane_count && (size_t)(end - first) * CHUNK_BYTES < copy->width &&
           system_start_thread(&end->thread, lane_run, end))
        end++;
    lane_run(first);
    for (Lane *lane = first + 1; lane < end; lane++) {
        pthread_join(lane->thread, NULL);
        if (lane->result != CUDA_SUCCESS) first->result = lane->result;
    }
    return first->result;
}

// Returns false, having done nothing, if another thread has the buffers or none can be had.
static bool staging_try(kcc_device *device, const Copy *copy, CUresult *result) {
    Gpu *gpu = gpu_of(device);
    if (pthread_mutex_trylock(&gpu->staging_lock) != 0) return false;
    Staging *staging = gpu->staging = gpu->staging ? gpu->staging : staging_create(device);
    if (staging) *result = staging_run(staging, copy);
    pthread_mutex_unlock(&gpu->staging_lock);
    return staging != NULL;
}

kcc_status gpu_transfer(kcc_device *device, void *stream, const Copy *copy) {
    GPU_ENTER(device);
    if (copy->rank == 0 && copy->width >= SMALLEST_STAGED && copy->to_host != copy->from_host &&
        gpu_memory_is_pageable(copy->to_host ? copy->to : copy->from)) {
        TRY(DRIVER(device, cuStreamSynchronize, stream));
        CUresult result = CUDA_SUCCESS;
        if (staging_try(device, copy, &result)) return driver_check(device, result, "a staged copy");
    }
    TRY(gpu_submit(device, stream, &(Command){COMMAND_COPY, .copy = copy}));
    return DRIVER(device, cuStreamSynchronize, stream);
}
