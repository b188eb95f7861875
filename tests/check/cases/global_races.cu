#include "case.h"

CASE(histogram_without_atomic) {
    BUG(out[in[I] % 8]++, atomicAdd(&out[in[I] % 8], 1)); // finds global memory, and thread
}

CASE(blocks_overwrite_each_other) {
    out[BUG(T, I)] = I; // finds thread (0, 0, 0) of block (0, 0, 0) wrote it
}

CASE(stencil_in_place) {
    if (I > 0) out[I] = BUG(out, in)[I - 1] + 1; // finds data race
}

CASE(barrier_between_blocks) {
    if (T < 32) out[I] = in[I];
    __syncthreads();
    if (T >= 32) out[I] = out[(I - 32) ^ BUG(64, 1)]; // finds data race
}

CASE(zeroed_by_the_same_kernel) {
    if (BUG(I == 0, false)) out[0] = 0; // finds data race
    __syncthreads();
    atomicAdd(out, in[I]);
}

CASE(test_before_atomic) {
    if (BUG(out[0] < in[I], true)) atomicMax(out, in[I]); // finds data race
}

CASE(block_atomic_across_blocks) {
    BUG(atomicAdd_block, atomicAdd)(out, 1); // finds with too narrow a scope
}

CASE(last_block_without_fence) {
    if (T != 0) return;
    out[1 + blockIdx.x] = in[I];
    BUG(, __threadfence());
    if (atomicAdd(out, 1) != (int)gridDim.x - 1) return;
    __threadfence();
    out[0] = out[1] + out[2]; // finds data race
}

CASE(fence_of_the_block_only) {
    __shared__ bool is_last;
    if (T < 32) out[64 + blockIdx.x * 32 + T] = in[I];
    __syncthreads();
    if (T == 0) {
        BUG(__threadfence_block(), __threadfence());
        is_last = atomicAdd(out, 1) == (int)gridDim.x - 1;
        if (is_last) __threadfence();
    }
    __syncthreads();
    if (is_last && T > 0) out[T] = out[64 + T]; // finds data race
}

CASE(lock_without_fences) {
    if (T != 0) return;
    while (atomicCAS(out, 0, 1) != 0) continue;
    BUG(, __threadfence());
    out[1] += in[I]; // finds data race
    BUG(, __threadfence());
    atomicExch(out, 0);
}

__device__ int tally;

CASE(device_variable_without_atomic) {
    if (T == 0) BUG(tally += 1, atomicAdd(&tally, 1)); // finds data race
}

CASE(bits_of_one_word) {
    BUG(out[I / 16] |= 1 << I % 16, atomicOr(&out[I / 16], 1 << I % 16)); // finds data race
}

CASE(bytes_wider_than_meant) {
    ((BUG(short, char) *)((char *)out + I / BUG(2, 1) * BUG(2, 1)))[0] = 1; // finds data race
}
