// What the kernels that are made from rows/ need, under kcc and under nvcc.
#include <cfloat>
#include <climits>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdint>
#include <cstdio>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <math_constants.h>

#include "layout.h"

namespace cg = cooperative_groups;
typedef unsigned long long Word;

// A result of two words is folded into one.
#define TYPE(name, Type, ...)                                                                    \
    typedef Type name##_type;                                                                    \
    static __device__ __forceinline__ void put(Word *results, unsigned thread, Type value) {     \
        union { Word words[2]; char bytes[16]; } bits = {};                                      \
        memcpy(bits.bytes, &value, sizeof value);                                                \
        results[thread] = bits.words[0] + 3 * bits.words[1];                                     \
        if (!thread) results[THREADS] = TYPE_##name;                                             \
    }
#include "types.def"
#undef TYPE

#define KERNEL(name) extern "C" __global__ void name(char *operands, Word *results)
#define START                                                \
    const unsigned thread = blockIdx.x * BLOCK + threadIdx.x; \
    char *column = operands + thread % COLUMNS * (TYPE_COUNT * SLOT_BYTES); \
    cg::grid_group grid = cg::this_grid(); \
    cg::thread_block block = cg::this_thread_block(); \
    cg::thread_block_tile<4> tile4 = cg::tiled_partition<4>(block); \
    cg::thread_block_tile<32> tile32 = cg::tiled_partition<32>(block);
#define OPERANDS(name)                                                        \
    name##_type *name = (name##_type *)(column + TYPE_##name * SLOT_BYTES),   \
                *name##_own = (name##_type *)((char *)name + OPERAND_BYTES);
#define ROW(number, ...) put(results + number * (THREADS + 1L), thread, (__VA_ARGS__));

#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 600 // which has no wider scope than the device
#define atomicAdd_system atomicAdd
#define atomicSub_system atomicSub
#define atomicAnd_system atomicAnd
#define atomicOr_system atomicOr
#define atomicXor_system atomicXor
#define atomicMin_system atomicMin
#define atomicMax_system atomicMax
#define atomicInc_system atomicInc
#define atomicDec_system atomicDec
#define atomicExch_system atomicExch
#define atomicCAS_system atomicCAS
#endif

__shared__ int4 shared_words[BLOCK];
#define SHARED_WORDS (shared_words + threadIdx.x)

// Every other lane of a warp, this one among them.
#define SOME_LANES (0x55555555U << (thread & 1))
