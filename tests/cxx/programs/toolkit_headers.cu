#define QUALIFIERS static inline __host__ __device__
#include "show.h"

#include <cuda_fp4.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>

// The host's and the device's logarithms differ in their last bits.
#define ROUGHLY(x) SHOW(roundf(1000 * (x)))

template <class State> __host__ __device__ void draw() {
    State state;
    curand_init(1234, 77, 5, &state);
    SHOW(curand(&state) >> 4); ROUGHLY(curand_uniform(&state)); ROUGHLY(curand_uniform_double(&state));
    ROUGHLY(curand_normal(&state)); ROUGHLY(curand_log_normal(&state, 0, 1));
    skipahead(1000ULL, &state);
    SHOW(curand(&state) >> 4);
}

template <class Small> __host__ __device__ void narrow() {
    for (float x = -0.001f; x > -1e5f; x *= 7.3f) SHOW(float(Small(x)) + float(Small(__float2half(x / 2))));
}

__host__ __device__ void show_all() {
    draw<curandState>();
    draw<curandStatePhilox4_32_10_t>();
    draw<curandStateMRG32k3a>();
    narrow<__nv_fp8_e4m3>();
    narrow<__nv_fp8_e5m2>();
    narrow<__nv_fp6_e3m2>();
    narrow<__nv_fp4_e2m1>();
    __nv_fp8x4_e4m3 four(make_float4(1, -2.1f, 300, 1e9f));
    SHOW(four.__x >> 16); SHOW(float4(four).y);
    SHOW(__nv_cvt_float_to_fp8(1e9f, __NV_NOSAT, __NV_E5M2));
}

#ifdef ON_HOST
int main() { show_all(); }
#else
__global__ void test() { show_all(); }
#endif
