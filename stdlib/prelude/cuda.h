// The prelude of .cu files: CUDA's spellings and meanings, over kcc's own builtins. See c.h for the rules.
#include "c.h"

#include <iso646.h>

#undef __STDC_VERSION__
#define __cplusplus 201703L
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 13000
#define CUDART_VERSION 13000
#define __linux__ 1
#define __unix__ 1
#define RAND_MAX 2147483647

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __inline_hint__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#define CUDART_CB
#define CUDARTAPI

#define alignas(bytes) __attribute__((aligned(bytes)))
#define alignof _Alignof
#define static_assert _Static_assert
#define nullptr NULL

typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, u_int16_t;
typedef unsigned u_int, u_int32_t;
typedef unsigned long u_long, u_int64_t;
typedef struct dim3 {
    unsigned x, y, z;
} dim3;

#define INLINE static inline __device__

INLINE void __syncthreads(void) { sync_threads(); }
INLINE int __syncthreads_count(int predicate) { return sync_threads_count(predicate); }
INLINE int __syncthreads_and(int predicate) { return sync_threads_and(predicate); }
INLINE int __syncthreads_or(int predicate) { return sync_threads_or(predicate); }
INLINE void __syncwarp(unsigned mask = ~0U) { sync_warp(mask); }
INLINE void __threadfence_block(void) { atomic_fence(memory_order_seq_cst, memory_scope_block); }
INLINE void __threadfence(void) { atomic_fence(memory_order_seq_cst, memory_scope_device); }
INLINE void __threadfence_system(void) { atomic_fence(memory_order_seq_cst, memory_scope_system); }
INLINE long long clock64(void) { return clock(); }
INLINE void __nanosleep(unsigned nanoseconds) { sleep_ns(nanoseconds); }
#define __trap __builtin_trap

#include "cuda_atomics.h"
#include "cuda_numbers.h"
#include "cuda_warps.h"

#include "cuda_halves.h"

// The cache hints are only hints, but for those that must see other blocks' stores.
// clang-format off
#define LOAD(name, qualifier) [generic(T)] INLINE T name(const T *address) { return *(const qualifier T *)address; }
#define STORE(name) [generic(T, V)] INLINE void name(T *address, V value) { *address = value; }
// clang-format on
LOAD(__ldg, )
LOAD(__ldca, )
LOAD(__ldcs, )
LOAD(__ldlu, )
LOAD(__ldcg, volatile)
LOAD(__ldcv, volatile)
STORE(__stwb)
STORE(__stcg)
STORE(__stcs)
STORE(__stwt)
#undef LOAD
#undef STORE

// Cooperative groups. A group has no state, and `group.name()` is rewritten as `__kcc_method_name(group)`.
typedef struct thread_block {
    char unused;
} thread_block, thread_group;

typedef struct grid_group {
    char unused;
} grid_group;

INLINE thread_block this_thread_block(void) { return (thread_block){0}; }
INLINE void __kcc_method_sync(thread_block group) { sync_threads(); }
INLINE unsigned __kcc_method_size(thread_block group) { return blockDim.x * blockDim.y * blockDim.z; }
INLINE unsigned __kcc_method_num_threads(thread_block group) { return __kcc_method_size(group); }
INLINE unsigned __kcc_method_thread_rank(thread_block group) {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
INLINE dim3 __kcc_method_group_index(thread_block group) {
    return (dim3){blockIdx.x, blockIdx.y, blockIdx.z};
}
INLINE dim3 __kcc_method_thread_index(thread_block group) {
    return (dim3){threadIdx.x, threadIdx.y, threadIdx.z};
}
INLINE dim3 __kcc_method_group_dim(thread_block group) { return (dim3){blockDim.x, blockDim.y, blockDim.z}; }
INLINE dim3 __kcc_method_dim_threads(thread_block group) { return __kcc_method_group_dim(group); }

INLINE grid_group this_grid(void) { return (grid_group){0}; }
INLINE void __kcc_method_sync(grid_group group) { sync_grid(); }
INLINE unsigned long long __kcc_method_size(grid_group group) {
    return 1ULL * gridDim.x * gridDim.y * gridDim.z * __kcc_method_size(this_thread_block());
}
INLINE unsigned long long __kcc_method_num_threads(grid_group group) { return __kcc_method_size(group); }
INLINE unsigned long long __kcc_method_thread_rank(grid_group group) {
    unsigned long long block = (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * __kcc_method_size(this_thread_block()) + __kcc_method_thread_rank(this_thread_block());
}

INLINE void sync(thread_block group) { sync_threads(); }
INLINE void sync(grid_group group) { sync_grid(); }

#undef INLINE
