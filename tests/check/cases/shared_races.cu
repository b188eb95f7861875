#include "case.h"

CASE(read_before_barrier) {
    __shared__ int tile[64];
    tile[T] = in[I];
    BUG(, __syncthreads());
    out[I] = tile[63 - T]; // finds data race
}

CASE(overwritten_in_next_round) {
    __shared__ int tile[64];
    int sum = 0;
    for (int round = 0; round < 2; round++) {
        tile[T] = in[round * 64 + T]; // finds writes shared memory
        __syncthreads();
        for (int k = 0; k < 64; k++) sum += tile[k];
        BUG(, __syncthreads());
    }
    out[I] = sum;
}

CASE(tree_without_barriers) {
    __shared__ int partial[64];
    partial[T] = in[I];
    __syncthreads();
    for (int stride = 32; stride > 0; stride /= 2) {
        if (T < stride) partial[T] += partial[T + stride]; // finds data race
        BUG(, __syncthreads());
    }
    if (T == 0) out[blockIdx.x] = partial[0];
}

CASE(scan_in_place) {
    __shared__ int sums[64];
    sums[T] = in[I];
    for (int distance = 1; distance < 64; distance *= 2) {
        __syncthreads();
        int before = T >= distance ? sums[T - distance] : 0; // finds data race
        BUG(, __syncthreads());
        sums[T] += before;
    }
    out[I] = sums[T];
}

CASE(counter_without_atomic) {
    __shared__ int count;
    if (T == 0) count = 0;
    __syncthreads();
    BUG(count += in[I], atomicAdd(&count, in[I])); // finds data race
    __syncthreads();
    out[I] = count;
}

CASE(zeroed_too_late) {
    __shared__ int count;
    if (T == 0) count = 0; // finds atomically writes shared memory
    BUG(, __syncthreads());
    atomicAdd(&count, 1);
    __syncthreads();
    out[I] = count;
}

CASE(total_read_too_early) {
    __shared__ int count;
    if (T == 0) count = 0;
    __syncthreads();
    atomicAdd(&count, 1);
    BUG(, __syncthreads());
    if (T == 63) out[blockIdx.x] = count; // finds atomically wrote it
}

CASE(two_writers) {
    __shared__ int pairs[32];
    if (BUG(true, T % 2)) pairs[T / 2] = T; // finds data race
    __syncthreads();
    out[I] = pairs[T % 32];
}

CASE(trust_in_lockstep) {
    __shared__ int storage[64];
    volatile int *partial = storage;
    partial[T] = in[I];
    __syncthreads();
    for (int stride = 16; stride > 0; stride /= 2) {
        if (LANE < stride) partial[T] += partial[T + stride]; // finds data race
        BUG(, __syncwarp());
    }
    if (LANE == 0) out[I] = partial[T];
}

CASE(warp_barrier_for_a_block) {
    __shared__ int tile[64];
    tile[T] = in[I];
    __syncwarp();
    out[I] = tile[T ^ BUG(32, 16)]; // finds data race
}

CASE(barrier_for_half_a_warp) {
    __shared__ int tile[64];
    tile[T] = in[I];
    __syncwarp(LANE < 16 ? 0x0000ffffu : 0xffff0000u);
    out[I] = tile[T ^ BUG(16, 8)]; // finds data race
}

CASE(word_over_bytes) {
    __shared__ __align__(4) char bytes[64];
    bytes[T] = (char)T;
    BUG(, __syncthreads());
    out[I] = ((int *)bytes)[T / 4]; // finds data race
}
