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
#define __GNUC__ 12
#define __GNUC_MINOR__ 0
#define __x86_64__ 1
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
#define nullptr ((void *)0)
#undef NULL
#define NULL 0L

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

typedef struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
} cudaPitchedPtr;

typedef struct cudaExtent {
    size_t width, height, depth;
} cudaExtent;

typedef long time_t;
typedef double4 double4_16a;
#define make_double4_16a make_double4

#define INLINE static inline __device__

// The constructors of dim3.
INLINE dim3 __kcc_dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) { return (dim3){x, y, z}; }
INLINE dim3 __kcc_dim3(dim3 other) { return other; }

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
#define __brkpt __builtin_trap

// The copy is done at once, so there is nothing to wait for.
INLINE void __pipeline_memcpy_async(void *to, const void *from, size_t size, size_t zeros = 0) {
    memcpy(to, from, size - zeros);
    memset((char *)to + size - zeros, 0, zeros);
}
INLINE void __pipeline_commit(void) {}
INLINE void __pipeline_wait_prior(size_t count) {}

// Only a GPU has address spaces, so these are inline PTX.
// clang-format off
#define SPACE(space, Space) \
    INLINE size_t __cvta_generic_to_##space(const void *address) { \
        size_t offset; \
        asm("cvta.to." #space ".u64 %0, %1;" : "=l"(offset) : "l"(address)); \
        return offset; \
    } \
    INLINE void *__cvta_##space##_to_generic(size_t offset) { \
        void *address; \
        asm("cvta." #space ".u64 %0, %1;" : "=l"(address) : "l"(offset)); \
        return address; \
    } \
    INLINE unsigned __is##Space(const void *address) { \
        unsigned result; \
        asm("{ .reg .pred %%p; isspacep." #space " %%p, %1; selp.u32 %0, 1, 0, %%p; }" \
            : "=r"(result) : "l"(address)); \
        return result; \
    }
SPACE(global, Global)
SPACE(shared, Shared)
SPACE(local, Local)
#undef SPACE
// clang-format on

#include "cuda_atomics.h"
#include "cuda_numbers.h"
#include "cuda_warps.h"

#include "cuda_complex.h"
#include "cuda_groups.h"
#include "cuda_halves.h"
#include "cuda_packed.h"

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

#undef INLINE
