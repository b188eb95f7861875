// The prelude of .cu files: CUDA's spellings and meanings, over kcc's own builtins. See c.h for the rules.
#define __cplusplus 201703L
#include "c.h"

#include <iso646.h>

#include "driver.h"

// What nvcc 13.0 defines for device code. Those that depend on the architecture are the preprocessor's own.
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 88
#define __CUDA_API_VER_MAJOR__ 13
#define __CUDA_API_VER_MINOR__ 0
#define __NVCC_DIAG_PRAGMA_SUPPORT__ 1
#define __CUDACC_DEVICE_ATOMIC_BUILTINS__ 1
#define CUDA_DOUBLE_MATH_FUNCTIONS 1
#define CUDART_VERSION 13000
#define __CUDART_API_VERSION 13000
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__
#define __CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature
#define __CUDA_HAS_ARCH_SPECIFIC(sm) (__KCC_ARCH_SUFFIX__ == 'a' && __KCC_ARCH__ == (sm))
#define __CUDA_HAS_ARCH_FAMILY_SPECIFIC(sm)                                                                  \
    (__KCC_ARCH_SUFFIX__ && __KCC_ARCH__ >= (sm) && __KCC_ARCH__ < (sm) + 10)

// What it has from GCC 12 and glibc on x86-64.
#undef __STDC_VERSION__
#undef __STDC_NO_ATOMICS__
#undef __STDC_NO_COMPLEX__
#undef __STDC_NO_THREADS__
#undef __STDC_NO_VLA__
#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 1
#define __STDC_IEC_559__ 1
#define __cpp_attributes 200809L
#define __cpp_binary_literals 201304L
#define __cpp_decltype 200707L
#define __cpp_hex_float 201603L
#define __cpp_if_constexpr 201606L
#define __cpp_static_assert 201411L
#define __cpp_aggregate_bases 201603L
#define __cpp_aggregate_nsdmi 201304L
#define __cpp_alias_templates 200704L
#define __cpp_capture_star_this 201603L
#define __cpp_constexpr 201603L
#define __cpp_decltype_auto 201304L
#define __cpp_delegating_constructors 200604L
#define __cpp_fold_expressions 201603L
#define __cpp_generic_lambdas 201304L
#define __cpp_guaranteed_copy_elision 201606L
#define __cpp_inheriting_constructors 201511L
#define __cpp_init_captures 201304L
#define __cpp_initializer_lists 200806L
#define __cpp_inline_variables 201606L
#define __cpp_lambdas 200907L
#define __cpp_nested_namespace_definitions 201411L
#define __cpp_nontype_template_parameter_auto 201606L
#define __cpp_nsdmi 200809L
#define __cpp_range_based_for 201603L
#define __cpp_return_type_deduction 201304L
#define __cpp_rvalue_references 200610L
#define __cpp_structured_bindings 201606L
#define __cpp_variable_templates 201304L
#define __cpp_variadic_templates 200704L
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __GNUG__ 12
#define __GLIBC__ 2
#define _GNU_SOURCE 1
#define __ELF__ 1
#define __x86_64 1
#define __x86_64__ 1
#define __amd64 1
#define __amd64__ 1
#define __linux 1
#define __linux__ 1
#define __gnu_linux__ 1
#define __unix 1
#define __unix__ 1
#define __WORDSIZE 64
#define __LITTLE_ENDIAN __ORDER_LITTLE_ENDIAN__
#define __BIG_ENDIAN __ORDER_BIG_ENDIAN__
#define __BYTE_ORDER __BYTE_ORDER__
#define LITTLE_ENDIAN __LITTLE_ENDIAN
#define BIG_ENDIAN __BIG_ENDIAN
#define BYTE_ORDER __BYTE_ORDER
#define RAND_MAX 2147483647
#include <stdio.h>
#include <stdlib.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __grid_constant__
#define __device_builtin__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __inline_hint__
#define __nv_pure__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(count) __attribute__((maxnreg(count)))
#define __local_maxnreg__(count) __attribute__((local_maxnreg(count)))
#define __cluster_dims__(...) __attribute__((cluster_dims))
#define __block_size__(...) __attribute__((block_size))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#define CUDART_CB
#define CUDARTAPI
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END

#undef NULL
#define NULL 0L

typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, u_int16_t;
typedef unsigned u_int, u_int32_t;
typedef unsigned long u_long, u_int64_t;

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

typedef struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
} cudaPitchedPtr;

typedef struct cudaExtent {
    size_t width, height, depth;
} cudaExtent;

// The host's handles, which a struct that a kernel takes may hold.
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef struct cublasContext *cublasHandle_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

typedef long time_t;

#define ALIGNED_VECTOR(name, T, bytes)                                                                       \
    struct __align__(bytes) name {                                                                           \
        T x, y, z, w;                                                                                        \
    };                                                                                                       \
    static inline __device__ name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }
#define ALIGNED_VECTORS(name, T) ALIGNED_VECTOR(name##4_16a, T, 16) ALIGNED_VECTOR(name##4_32a, T, 32)
ALIGNED_VECTORS(long, long)
ALIGNED_VECTORS(ulong, unsigned long)
ALIGNED_VECTORS(longlong, long long)
ALIGNED_VECTORS(ulonglong, unsigned long long)
ALIGNED_VECTORS(double, double)
#undef ALIGNED_VECTORS
#undef ALIGNED_VECTOR

#define INLINE static inline __device__
#include "cxx_std.h"

#include "cuda_intrinsics.h"

#include "cuda_ordered.h"

#include "cuda_library.h"

#include "cuda_cmath.h"

#undef INLINE
