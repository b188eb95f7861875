// The user's names and kcc's never capture each other.
#include <float.h>

__device__ void sync_threads() { __syncthreads(); }
__device__ float fast_expf(float x) { return 7; }
__device__ int atomic_add(int *p, int v) { return -1; }
__device__ float clamp(float x, float low, float high) { return -2; }
__device__ float half_to_float(unsigned short bits) { return bits; }

// run: functions --threads 1 --block 1 o=[0,0,0,0,0] n=[1]
// expect: o = [1, 7, 1, -2, 3]
// expect: n = [3]
__global__ void functions(float *o, int *n) {
    sync_threads();
    o[0] = __expf(o[0]), o[1] = fast_expf(0), o[2] = atomicAdd(n, 2), o[3] = clamp(1, 2, 3);
    o[4] = half_to_float(__float2half(3));
}

// run: variables --threads 1 --block 1
__global__ void variables() {
    int fast_logf = 2, len = 3, globalIdx = 4, restrict = 5;
    enum { INT8_MAX = 6, __builtin_inff };
    printf("%g %d %g\n", __logf(1), fast_logf + len + globalIdx + restrict + INT8_MAX, INFINITY); // expect: 0 20 inf
}

#define global 1
#define shared 2
#define aligned 3
#define fast_sinf(x) 4
#define x 5
#undef FLT_MAX
#define FLT_MAX 6
// run: macros --threads 1 --block 1
__global__ void macros() {
    __shared__ __align__(16) float cell;
    cell = __sinf(0) + make_float2(1, 2).y;
    printf("%g %g\n", cell, __FLT_MAX__); // expect: 2 3.40282e+38
}
#undef x

// Under nvcc these need their headers.
#if defined(CUDA_VERSION) || defined(SIZE_MAX) || defined(UINT64_C) || !defined(INT_MAX) || !defined(DBL_MAX)
#error
#endif
#include <cstdint>
#include <cuda.h>
#if CUDA_VERSION < 13000 || SIZE_MAX != UINT64_MAX
#error
#endif

__device__ int lane_index = 9;
#include <kcc/block.h>
// run: library --threads 64 --block 64
__global__ void library() {
    int total = block_sum(1);
    if (threadIdx.x == 0) printf("%d %d\n", total, lane_index); // expect: 64 9
}

// PTX has this name for the kernel's parameter.
__constant__ int symbols_param_0 = 5;
// run: symbols --threads 1 --block 1 n=1
__global__ void symbols(int n) { printf("%d\n", n + symbols_param_0); } // expect: 6

#include <cuda_fp16.h>
#if !defined(__CUDA_FP16_H__) || defined(__CUDA_BF16_H__) || !__has_attribute(aligned) || __has_attribute(absent)
#error
#endif

// No header of libcu++ is included, so its namespace is the file's own.
namespace cuda { struct atomic { int value; }; }
template <class T> __device__ long ceil_div(T, long) { return 77; }
// run: own_cuda --grid 1 --block 1
__global__ void own_cuda() {
    using namespace cuda;
    printf("%ld %d\n", ceil_div(1, 2), atomic{3}.value); // expect: 77 3
}
