// A thread's place among the warps of its block, for blocks of any shape and size.
#ifndef KCC_WARP_H
#define KCC_WARP_H

#define KCC_ALL_LANES 0xFFFFFFFFU

static inline unsigned block_threads(void) { return blockDim.x * blockDim.y * blockDim.z; }
static inline unsigned block_warps(void) { return (block_threads() + warpSize - 1) / warpSize; }

static inline unsigned thread_rank(void) {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

static inline unsigned warp_index(void) { return thread_rank() / warpSize; }
static inline unsigned lane_index(void) { return thread_rank() % warpSize; }

// Fewer than warpSize only in the last warp. The first test folds where the block's size is known.
static inline unsigned warp_lanes(void) {
    if (block_threads() % warpSize == 0) return warpSize;
    return min(block_threads() - warp_index() * warpSize, (unsigned)warpSize);
}

static inline unsigned warp_mask(void) { return KCC_ALL_LANES >> (warpSize - warp_lanes()); }

#endif
