// Memory outside the pool, mapped by hand. Unlike cuMemFree, unmapping does not wait for running kernels, and
// unlike a pool's growth, mapping takes about a tenth of a millisecond whatever the size. Pools are built on
// these calls, so a GPU that has no pool gets plain memory.
#include "runtime/devices/cuda/gpu.h"

static CUmemAllocationProp properties_of(const kcc_device *device) {
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, device->index}};
}

// The mapping keeps the memory alive.
static kcc_status range_map(kcc_device *device, CUdeviceptr address, size_t size) {
    CUmemAllocationProp properties = properties_of(device);
    CUmemGenericAllocationHandle memory = 0;
    TRY(DRIVER(device, cuMemCreate, &memory, size, &properties, 0));
    kcc_status status = DRIVER(device, cuMemMap, address, size, 0, memory, 0);
    (void)driver.cuMemRelease(memory);
    TRY(status);
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    status = DRIVER(device, cuMemSetAccess, address, size, &access, 1);
    if (status != KCC_OK) (void)driver.cuMemUnmap(address, size);
    return status;
}

static kcc_status range_create(kcc_device *device, size_t *size, CUdeviceptr *address) {
    CUmemAllocationProp properties = properties_of(device);
    size_t unit = 1;
    TRY(DRIVER(device, cuMemGetAllocationGranularity, &unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    *size = (*size + unit - 1) / unit * unit;
    TRY(DRIVER(device, cuMemAddressReserve, address, *size, 0, 0, 0));
    kcc_status status = range_map(device, *address, *size);
    if (status != KCC_OK) (void)driver.cuMemAddressFree(*address, *size);
    return status;
}

kcc_status gpu_block_allocate(kcc_device *device, MemoryBlock *block) {
    GPU_ENTER(device);
    CUdeviceptr address = 0;
    block->freeing_waits = !gpu_of(device)->pool;
    TRY(block->freeing_waits ? DRIVER(device, cuMemAlloc, &address, block->size)
                             : range_create(device, &block->size, &address));
    block->base = gpu_pointer(address);
    return KCC_OK;
}

void gpu_block_free(kcc_device *device, const MemoryBlock *block) {
    GPU_ENTER(device);
    CUdeviceptr address = gpu_address(block->base);
    if (block->freeing_waits)
        (void)driver.cuMemFree(address);
    else if (driver.cuMemUnmap(address, block->size) == CUDA_SUCCESS)
        (void)driver.cuMemAddressFree(address, block->size);
}
