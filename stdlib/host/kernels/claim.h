// Gives a block its tile, so that a tile may wait for earlier ones: they are all under way or done.
#pragma once

// A GPU starts blocks in order. The cpu hands them to cores in runs, which would wait for each other, so
// there a block takes the next ticket. The counter starts at zero, and wraps back to it.
static inline unsigned tile_claim(unsigned *tickets) {
#if __KCC_ARCH__
    return blockIdx.x;
#else
    [shared] unsigned ticket;
    if (threadIdx.x == 0) ticket = atomic_inc(tickets, gridDim.x - 1);
    sync_threads();
    return ticket;
#endif
}
