#include "case.h"

CASE(half_filled_tile) {
    __shared__ int tile[64];
    if (T < BUG(32, 64)) tile[T] = in[I];
    __syncthreads();
    out[I] = tile[63 - T]; // finds shared memory that its block has not written
}

CASE(bins_never_zeroed) {
    __shared__ int bins[8];
    if (BUG(false, T < 8)) bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[in[I] % 8], 1); // finds uninitialized read
    __syncthreads();
    out[I] = bins[T % 8];
}

CASE(filled_by_the_first_block_only) {
    __shared__ int table[64];
    if (BUG(I, T) < 64) table[T] = T * T;
    __syncthreads();
    out[I] = table[63 - T]; // finds of block (1, 0, 0) reads shared memory
}

CASE(halo_never_loaded) {
    __shared__ int tile[65];
    tile[T] = in[I];
    if (BUG(false, T == 0)) tile[64] = 0;
    __syncthreads();
    out[I] = tile[T] + tile[T + 1]; // finds thread (63, 0, 0)
}

CASE(every_other_byte) {
    __shared__ char bytes[128];
    bytes[2 * T] = 1;
    bytes[2 * T + BUG(0, 1)] = 2;
    out[I] = bytes[2 * T + 1]; // finds uninitialized read
}

CASE(sum_never_zeroed) {
    int sum BUG(, = 0);
    for (int k = 0; k < 4; k++) sum += in[k]; // finds a local variable that it never wrote
    out[I] = sum;
}

CASE(set_on_one_path) {
    int sign;
    if (in[I] > 0) sign = 1;
    if (BUG(in[I] < 0, in[I] <= 0)) sign = -1;
    out[I] = sign; // finds uninitialized read
}

CASE(half_filled_array) {
    int squares[8];
    for (int k = 0; k < BUG(4, 8); k++) squares[k] = k * k;
    out[I] = squares[T % 8]; // finds uninitialized read
}

CASE(member_never_set) {
    int2 point;
    point.x = T;
    BUG(point.x, point.y) = I;
    out[I] = point.x + point.y; // finds uninitialized read
}

__device__ __noinline__ bool halve(int value, int *result) {
    if (value % 2) return false;
    *result = value / 2;
    return true;
}

CASE(result_not_given) {
    int result;
    if (halve(in[I], &result) || BUG(true, false)) out[I] = result; // finds uninitialized read
}
