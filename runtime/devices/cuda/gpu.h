// An open GPU, and the parts of its backend.
#pragma once

#include "runtime/devices/cuda/driver.h"

typedef struct Staging Staging;

typedef struct RecycledBlock {
    CUdeviceptr address;
    size_t size;
} RecycledBlock;

typedef struct Recycler {
    pthread_mutex_t lock;
    uint32_t count;
    RecycledBlock blocks[16]; // oldest first
} Recycler;

typedef struct Gpu {
    CUdevice handle;
    CUcontext context; // the primary one, which the CUDA runtime and PyTorch share
    CUmemoryPool pool; // NULL if the GPU has none
    CUstream stream;   // for memory that must be ready at once
    Recycler recycler; // of the pool's memory
    pthread_mutex_t staging_lock;
    Staging *staging;
} Gpu;

static inline Gpu *gpu_of(const kcc_device *device) { return device->native; }

// Returns whether the context was pushed. If it cannot be made current, the calls that follow say so.
static inline bool context_enter(const kcc_device *device) {
    CUcontext current = NULL, own = gpu_of(device)->context;
    (void)driver.cuCtxGetCurrent(&current);
    return current != own && driver.cuCtxPushCurrent(own) == CUDA_SUCCESS;
}

static inline void context_leave(const bool *pushed) {
    if (*pushed) (void)driver.cuCtxPopCurrent(&(CUcontext){NULL});
}

static inline CUstreamCaptureMode capture_mode_exchange(CUstreamCaptureMode mode) {
    (void)driver.cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

static inline void capture_mode_restore(const CUstreamCaptureMode *mode) { capture_mode_exchange(*mode); }

// Makes the device's context current until the scope ends.
#define GPU_ENTER_CONTEXT(device)                                                                            \
    __attribute__((cleanup(context_leave), unused)) const bool pushed_ = context_enter(device)

// Also relaxes the thread's capture mode. In the default one, to wait, allocate or free ruins a capture
// anywhere in the process.
#define GPU_ENTER(device)                                                                                    \
    GPU_ENTER_CONTEXT(device);                                                                               \
    __attribute__((cleanup(capture_mode_restore), unused)) const CUstreamCaptureMode mode_ =                 \
        capture_mode_exchange(CU_STREAM_CAPTURE_MODE_RELAXED)

kcc_status gpu_pool_create(kcc_device *device);
kcc_status gpu_enable_peer(kcc_device *device, kcc_device *peer);
kcc_status gpu_memory_left(kcc_device *device, size_t *bytes);
kcc_status gpu_memory_trim(kcc_device *device);
kcc_status gpu_memory_allocate(kcc_device *device, kcc_memory memory, size_t size, bool zeroed,
                               void **address);
void gpu_memory_free(kcc_device *device, kcc_memory memory, void *address);
kcc_status gpu_memory_release(kcc_device *device, CUstream stream, const Command *release);
kcc_status gpu_memory_locate(kcc_device *device, const void *address, kcc_memory *memory);

kcc_status gpu_block_allocate(kcc_device *device, MemoryBlock *block);
void gpu_block_free(kcc_device *device, const MemoryBlock *block);

// Returns a block that must go back to the pool: this one, an older one, or zero for none.
CUdeviceptr recycler_put(Recycler *recycler, CUdeviceptr address, size_t size);
// Zero if it has no block of that size.
CUdeviceptr recycler_take(Recycler *recycler, size_t size);
// Frees its blocks on the default stream, and returns whether there were any.
bool recycler_empty(Recycler *recycler);

// Whether the driver knows nothing of the address: it is ordinary host memory.
bool gpu_memory_is_pageable(const void *address);

kcc_status gpu_submit(kcc_device *device, void *stream, const Command *command);
kcc_status gpu_graph_create(kcc_device *device, const Command *const *commands, size_t count, void **graph);

bool gpu_default_stream_is_captured(void);
bool gpu_stream_is_captured(kcc_device *device, void *stream);
kcc_status gpu_capture_identify(kcc_device *device, void *stream, uint64_t *id);
kcc_status gpu_capture_on_end(kcc_device *device, void *stream, void (*end)(void *context), void *context);

kcc_status gpu_transfer(kcc_device *device, void *stream, const Copy *copy);
void gpu_staging_free(Staging *staging);

kcc_status gpu_code_load(kcc_device *device, const void *image, size_t size, void **code);
void gpu_code_unload(kcc_device *device, void *code);
kcc_status gpu_code_describe(kcc_device *device, void *code, Arena *arena, ImageManifest *manifest);
kcc_status gpu_code_function(kcc_device *device, void *code, Function *function);
kcc_status gpu_code_variable(kcc_device *device, void *code, const char *symbol, void **address);
kcc_status gpu_resident_blocks(kcc_device *device, const Dispatch *dispatch, int64_t *blocks);

static inline CUdeviceptr gpu_address(const void *pointer) { return (uintptr_t)pointer; }
static inline void *gpu_pointer(CUdeviceptr address) { return (void *)(uintptr_t)address; }
