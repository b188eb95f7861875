#include "case.h"

CASE(read_past_end) {
    if (BUG(I < n, I + 1 < n)) out[I] = in[I + 1]; // finds out-of-bounds access
}

CASE(read_before_start) {
    if (BUG(I >= 0, I > 0)) out[I] = in[I - 1]; // finds at offset -4 of the 512 bytes behind 'in'
}

CASE(write_past_end) {
    if (BUG(2 * I <= n, 2 * I < n)) out[2 * I] = I; // finds writes 4 bytes at offset 512
}

CASE(inclusive_loop) {
    int sum = 0;
    for (int k = 0; BUG(k <= n, k < n); k++) sum += in[k]; // finds out-of-bounds access
    out[I] = sum;
}

CASE(walking_pointer) {
    int sum = 0;
    for (const int *p = in + T; p < in + BUG(2 * n, n); p += 64) sum += *p; // finds out-of-bounds access
    out[I] = sum;
}

CASE(into_the_other_tensor) {
    if (I == 0) out[0] = in[BUG(out - in + 1, 1)]; // finds out-of-bounds access
}

CASE(chosen_pointer) {
    __shared__ int small[16];
    if (T < 16) small[T] = T;
    __syncthreads();
    const int *from = T % 2 ? small : in;
    out[I] = from[T % BUG(32, 16)]; // finds out-of-bounds access
}

CASE(into_the_next_shared_array) {
    __shared__ int first[BUG(32, 64)], second[64];
    first[T] = T; // finds of a shared array of 128 bytes
    __syncthreads();
    second[T] = first[T % 32];
    __syncthreads();
    out[I] = second[63 - T];
}

CASE(past_all_shared_memory) {
    __shared__ int tile[64];
    tile[T] = T;
    __syncthreads();
    out[I] = tile[BUG(T * 64, T)]; // finds out-of-bounds access
}

CASE(past_local_array) {
    int counts[4] = {0};
    for (int k = 0; k < 8; k++) counts[in[k] % BUG(5, 4)]++; // finds out-of-bounds access
    out[I] = counts[T % 4];
}

__constant__ int weights[3] = {1, 2, 1};

CASE(past_constant_table) {
    out[I] = weights[T % BUG(4, 3)]; // finds of an object of 12 bytes
}

__device__ int totals[2];

CASE(past_device_variable) {
    atomicAdd(&totals[blockIdx.x + BUG(1, 0)], 1); // finds out-of-bounds access
}

__device__ __noinline__ int sum_of(const int *values, int count) {
    int sum = 0;
    for (int k = 0; k < count; k++) sum += values[k]; // finds out-of-bounds access
    return sum;
}

CASE(within_a_helper) { out[I] = sum_of(in + I / 4 * 4, BUG(5, 4)); }

struct View {
    const int *data;
    int count;
};

CASE(stored_pointer) {
    __shared__ View view;
    if (T == 0) view = View{in + 64, BUG(n, n - 64)};
    __syncthreads();
    out[I] = view.data[view.count - 1 - T]; // finds out-of-bounds access
}

CASE(null_pointer) {
    const int *found = NULL;
    for (int k = 0; k < 64; k++)
        if (in[k] == I) found = &in[k];
    if (BUG(true, found)) out[I] = *found; // finds through a null pointer
}

CASE(wide_read_at_the_end) {
    const int4 *quads = (const int4 *)in;
    if (BUG(I <= n / 4, I < n / 4)) out[I] = quads[I].x + quads[I].w; // finds out-of-bounds access
}

CASE(misaligned_word) {
    if (I < 64) out[I] = *(const int *)((const char *)in + I * BUG(2, 4)); // finds misaligned access
}

CASE(misaligned_vector) {
    if (I >= 16) return;
    int4 quad = *(const int4 *)(in + 4 * I + BUG(1, 4)); // finds 4 past a multiple of 16
    out[I] = quad.x + quad.y + quad.z + quad.w;
}

CASE(misaligned_shared_double) {
    __shared__ __align__(8) int pool[2 + 2 * 64];
    double *reals = (double *)(pool + BUG(1, 2));
    reals[T] = T; // finds misaligned access
    __syncthreads();
    out[I] = (int)reals[63 - T];
}

CASE(misaligned_atomic) {
    atomicAdd((unsigned long long *)(out + BUG(1, 2)), 1ull); // finds misaligned access
}
