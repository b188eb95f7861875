// Keeps the last few small blocks that were freed on the default stream, for allocations of the same size on
// it. The stream's order makes that as safe as the pool's own reuse, and it saves two calls of the driver.
#include "runtime/devices/cuda/gpu.h"

#include <string.h>

enum { LARGEST_BLOCK = 4 << 20 }; // beyond it, zeroing takes far longer than the calls

static CUdeviceptr block_remove(Recycler *recycler, uint32_t index) {
    RecycledBlock *block = &recycler->blocks[index];
    CUdeviceptr address = block->address;
    memmove(block, block + 1, (--recycler->count - index) * sizeof *block);
    return address;
}

CUdeviceptr recycler_put(Recycler *recycler, CUdeviceptr address, size_t size) {
    if (!size || size > LARGEST_BLOCK) return address;
    pthread_mutex_lock(&recycler->lock);
    CUdeviceptr oldest = recycler->count == COUNT_OF(recycler->blocks) ? block_remove(recycler, 0) : 0;
    recycler->blocks[recycler->count++] = (RecycledBlock){address, size};
    pthread_mutex_unlock(&recycler->lock);
    return oldest;
}

CUdeviceptr recycler_take(Recycler *recycler, size_t size) {
    CUdeviceptr address = 0;
    pthread_mutex_lock(&recycler->lock);
    for (uint32_t i = recycler->count; !address && i-- > 0;)
        if (recycler->blocks[i].size == size) address = block_remove(recycler, i);
    pthread_mutex_unlock(&recycler->lock);
    return address;
}

bool recycler_empty(Recycler *recycler) {
    pthread_mutex_lock(&recycler->lock);
    bool had_any = recycler->count;
    while (recycler->count) (void)driver.cuMemFreeAsync(block_remove(recycler, 0), NULL);
    pthread_mutex_unlock(&recycler->lock);
    return had_any;
}
