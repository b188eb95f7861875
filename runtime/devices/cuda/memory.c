// A GPU's memory. kcc has a pool of its own, so that its settings touch no other library in the process.
// Maxwell and some virtual GPUs have no pools. Memory is then allocated plainly, and freeing it waits.
#include "runtime/devices/cuda/gpu.h"

#include <string.h>

kcc_status gpu_pool_create(kcc_device *device) {
    Gpu *gpu = gpu_of(device);
    int has_pools = 0;
    TRY(DRIVER(device, cuDeviceGetAttribute, &has_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
               gpu->handle));
    if (!has_pools) return KCC_OK;
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, device->index}};
    TRY(DRIVER(device, cuMemPoolCreate, &gpu->pool, &properties));
    // By default a pool hands its memory back at every synchronization.
    TRY(DRIVER(device, cuMemPoolSetAttribute, gpu->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
               &(cuuint64_t){UINT64_MAX}));
    // Or an allocation could make the default stream wait for a persistent kernel.
    return DRIVER(device, cuMemPoolSetAttribute, gpu->pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES,
                  &(int){0});
}

kcc_status gpu_enable_peer(kcc_device *device, kcc_device *peer) {
    if (device->index == peer->index) return KCC_OK;
    GPU_ENTER(device);
    int possible = 0;
    TRY(DRIVER(device, cuDeviceCanAccessPeer, &possible, gpu_of(device)->handle, gpu_of(peer)->handle));
    if (!possible)
        return fail(KCC_ERROR_UNAVAILABLE, "%s has no peer path to %s", device->info.id, peer->info.id);
    CUresult result = driver.cuCtxEnablePeerAccess(gpu_of(peer)->context, 0);
    if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
        TRY(driver_check(device, result, "cuCtxEnablePeerAccess"));
    if (!gpu_of(peer)->pool) return KCC_OK;
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, device->index},
                              CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    return DRIVER(device, cuMemPoolSetAccess, gpu_of(peer)->pool, &access, 1);
}

kcc_status gpu_memory_left(kcc_device *device, size_t *bytes) {
    GPU_ENTER(device);
    return DRIVER(device, cuMemGetInfo, bytes, &(size_t){0});
}

kcc_status gpu_memory_trim(kcc_device *device) {
    GPU_ENTER(device);
    Gpu *gpu = gpu_of(device);
    if (recycler_empty(&gpu->recycler)) TRY(DRIVER(device, cuStreamSynchronize, NULL));
    return gpu->pool ? DRIVER(device, cuMemPoolTrimTo, gpu->pool, 0) : KCC_OK;
}

static CUresult pool_return(const Gpu *gpu, CUstream stream, CUdeviceptr address) {
    if (gpu->pool) return driver.cuMemFreeAsync(address, stream);
    CUresult result = driver.cuStreamSynchronize(stream);
    return result == CUDA_SUCCESS ? driver.cuMemFree(address) : result;
}

kcc_status gpu_memory_release(kcc_device *device, CUstream stream, const Command *release) {
    Gpu *gpu = gpu_of(device);
    CUdeviceptr address = gpu_address(release->native);
    if (gpu->pool && !stream && release->data)
        address = recycler_put(&gpu->recycler, address, *(const size_t *)release->data);
    return address ? driver_check(device, pool_return(gpu, stream, address), "freeing memory") : KCC_OK;
}

static CUresult pool_take(Gpu *gpu, CUstream stream, size_t size, CUdeviceptr *address) {
    if (!gpu->pool) return driver.cuMemAlloc(address, size);
    if (!stream && (*address = recycler_take(&gpu->recycler, size))) return CUDA_SUCCESS;
    CUresult result = driver.cuMemAllocFromPoolAsync(address, size, gpu->pool, stream);
    if (result != CUDA_ERROR_OUT_OF_MEMORY || stream || !recycler_empty(&gpu->recycler)) return result;
    return driver.cuMemAllocFromPoolAsync(address, size, gpu->pool, stream);
}

static CUresult pool_allocate(Gpu *gpu, size_t size, bool zeroed, void **address) {
    CUdeviceptr created = 0;
    CUstream stream = gpu_default_stream_is_captured() ? gpu->stream : NULL;
    CUresult result = pool_take(gpu, stream, size, &created);
    if (result == CUDA_SUCCESS && zeroed) result = driver.cuMemsetD8Async(created, 0, size, stream);
    if (result == CUDA_SUCCESS && stream) result = driver.cuStreamSynchronize(stream);
    if (result != CUDA_SUCCESS && created) (void)pool_return(gpu, stream, created);
    *address = gpu_pointer(created);
    return result;
}

static CUresult pinned_allocate(size_t size, bool zeroed, void **address) {
    CUresult result =
        driver.cuMemHostAlloc(address, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    if (result == CUDA_SUCCESS && zeroed) memset(*address, 0, size);
    return result;
}

// The host must not zero it: the pages would start there, and before sm_60 it may not touch them while any
// kernel runs.
static CUresult unified_allocate(const Gpu *gpu, size_t size, bool zeroed, void **address) {
    CUdeviceptr created = 0;
    CUresult result = driver.cuMemAllocManaged(&created, size, CU_MEM_ATTACH_GLOBAL);
    if (result == CUDA_SUCCESS && zeroed) result = driver.cuMemsetD8Async(created, 0, size, gpu->stream);
    if (result == CUDA_SUCCESS && zeroed) result = driver.cuStreamSynchronize(gpu->stream);
    if (result != CUDA_SUCCESS && created) (void)driver.cuMemFree(created);
    *address = gpu_pointer(created);
    return result;
}

kcc_status gpu_memory_allocate(kcc_device *device, kcc_memory memory, size_t size, bool zeroed,
                               void **address) {
    GPU_ENTER(device);
    bool is_pooled = memory == KCC_MEMORY_DEVICE;
    // Asked for more than exists, a pool would take all the free memory before it failed.
    CUresult result = size > (is_pooled ? device->info.memory_bytes : system_memory())
                          ? CUDA_ERROR_OUT_OF_MEMORY
                      : is_pooled                   ? pool_allocate(gpu_of(device), size, zeroed, address)
                      : memory == KCC_MEMORY_PINNED ? pinned_allocate(size, zeroed, address)
                                                    : unified_allocate(gpu_of(device), size, zeroed, address);
    if (result != CUDA_ERROR_OUT_OF_MEMORY) return driver_check(device, result, "allocating memory");
    return fail(KCC_ERROR_MEMORY, "%s is out of memory: cannot allocate %zu bytes",
                is_pooled ? device->info.id : "the host", size);
}

void gpu_memory_free(kcc_device *device, kcc_memory memory, void *address) {
    GPU_ENTER(device);
    (void)(memory == KCC_MEMORY_PINNED ? driver.cuMemFreeHost(address)
                                       : driver.cuMemFree(gpu_address(address)));
}

typedef struct Place {
    unsigned type; // a CUmemorytype, or zero for an address that the driver does not know
    unsigned is_managed;
    int gpu;
    CUdeviceptr on_device;
} Place;

static Place place_find(const void *address) {
    Place place = {0};
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                        CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    void *values[] = {&place.type, &place.is_managed, &place.gpu, &place.on_device};
    CUresult result =
        driver.cuPointerGetAttributes(COUNT_OF(attributes), attributes, values, gpu_address(address));
    return result == CUDA_SUCCESS ? place : (Place){0};
}

bool gpu_memory_is_pageable(const void *address) { return place_find(address).type == 0; }

kcc_status gpu_memory_locate(kcc_device *device, const void *address, kcc_memory *memory) {
    GPU_ENTER(device);
    Place place = place_find(address);
    *memory = place.is_managed                   ? KCC_MEMORY_UNIFIED
              : place.type == CU_MEMORYTYPE_HOST ? KCC_MEMORY_PINNED
                                                 : KCC_MEMORY_DEVICE;
    if (place.type && *memory == KCC_MEMORY_DEVICE && place.gpu != device->index)
        return fail(KCC_ERROR_ARGUMENT, "the memory is on cuda:%d, not on %s", place.gpu, device->info.id);
    if (place.type && place.on_device == gpu_address(address)) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "%s cannot reach the memory at %p: upload ordinary host memory instead",
                device->info.id, address);
}
