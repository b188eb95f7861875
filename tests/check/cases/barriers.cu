#include "case.h"

CASE(barrier_under_condition) {
    if (T < 16 || BUG(false, true)) __syncthreads(); // finds divergent barrier
    out[I] = in[I];
}

CASE(barrier_for_one_warp) {
    if (BUG(T < 32, n > 0)) __syncthreads(); // finds ran on to the kernel's end
    out[I] = in[I];
}

CASE(barrier_in_each_branch) {
    if (BUG(T, blockIdx.x) % 2) {
        out[I] = 1;
        __syncthreads(); // finds waits at the barrier
    } else {
        __syncthreads();
        out[I] = 2;
    }
}

CASE(uneven_loop) {
    int sum = 0;
    for (int start = 0; start + BUG(T, 0) < 100; start += 64) {
        sum += in[start + T];
        __syncthreads(); // finds divergent barrier
    }
    out[I] = sum;
}

CASE(barrier_skipped_by_continue) {
    for (int round = 0; round < 4; round++) {
        if (in[BUG(I, 0)] == round) continue;
        __syncthreads(); // finds divergent barrier
        out[I] += round;
    }
}

__device__ void meet(void) { __syncthreads(); } // finds divergent barrier

CASE(barrier_hidden_in_helper) {
    if (BUG(in[I], n) > 10) meet();
    out[I] = 1;
}

CASE(counting_barrier_under_condition) {
    int count = 0;
    if (BUG(T < 48, true)) count = __syncthreads_count(T < 48); // finds divergent barrier
    out[I] = count;
}

CASE(guard_around_a_barrier) {
    __shared__ int tile[64];
    if (BUG(false, I >= 100)) return;
    if (I < 100) {
        tile[T] = in[I];
        __syncthreads(); // finds divergent barrier
    }
    out[I] = I < 100 ? tile[0] : 0;
}

CASE(full_mask_for_half_a_warp) {
    int value = in[I];
    if (LANE < 16) value = __shfl_xor_sync(BUG(ALL, 0xffffu), value, 1); // finds waits for the lanes 0xffffffff
    out[I] = value;
}

CASE(mask_without_the_caller) {
    out[I] = __ballot_sync(BUG(0xffffu, ALL), in[I] % 2); // finds is lane 16, which its mask 0x0000ffff leaves out
}

CASE(source_outside_the_mask) {
    if (LANE < 16) out[I] = __shfl_sync(0xffffu, in[I], BUG(20, 4)); // finds reads lane 20
}

CASE(masks_that_disagree) {
    unsigned mask = LANE < 16 ? 0xffffu : BUG(0xffffff00u, 0xffff0000u);
    __syncwarp(mask); // finds wrong warp mask
    out[I] = 1;
}

CASE(vote_in_uneven_loop) {
    for (int start = 0; start + BUG(LANE, 0) < 48; start += 32)
        out[I] += __any_sync(ALL, in[start + LANE] > 40); // finds wrong warp mask
}

CASE(warp_barrier_under_condition) {
    unsigned odd = __ballot_sync(ALL, T % 2);
    if (T % 2) __syncwarp(BUG(ALL, odd)); // finds wrong warp mask
    __syncthreads();
    out[I] = __popc(odd);
}
