// half, bfloat16 and the vector structs, with CUDA's layouts, for host code in C or C++. Kernels have them
// built in, so a header that host and kernel share can include this one.
#ifndef KCC_TYPES_H
#define KCC_TYPES_H

// clang-format off
// Calls X(name, element type) for each family of vectors: char1 to char4, and so on.
#define KCC_EACH_VECTOR_FAMILY(X)                                                                            \
    X(char, signed char) X(uchar, unsigned char) X(short, short) X(ushort, unsigned short)                   \
    X(int, int) X(uint, unsigned) X(long, long) X(ulong, unsigned long)                                      \
    X(longlong, long long) X(ulonglong, unsigned long long) X(float, float) X(double, double)

// Vectors of two and four are aligned to their size, up to 16 bytes. KCC_INLINE precedes each function.
#define KCC_VECTOR_FAMILY(name, T)                                                                           \
    typedef struct name##1 { T x; } name##1;                                                                 \
    typedef struct __attribute__((aligned(2 * sizeof(T)))) name##2 { T x, y; } name##2;                      \
    typedef struct name##3 { T x, y, z; } name##3;                                                           \
    typedef struct __attribute__((aligned(sizeof(T) > 4 ? 16 : 4 * sizeof(T)))) name##4 {                    \
        T x, y, z, w;                                                                                        \
    } name##4;                                                                                               \
    KCC_INLINE name##1 make_##name##1(T x) { name##1 v = {x}; return v; }                                    \
    KCC_INLINE name##2 make_##name##2(T x, T y) { name##2 v = {x, y}; return v; }                            \
    KCC_INLINE name##3 make_##name##3(T x, T y, T z) { name##3 v = {x, y, z}; return v; }                    \
    KCC_INLINE name##4 make_##name##4(T x, T y, T z, T w) { name##4 v = {x, y, z, w}; return v; }
// clang-format on

#ifndef __KCC__

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KCC_INLINE static inline __attribute__((unused))

// CUDA's own headers, if they came first, have defined the same types.
#ifndef __VECTOR_TYPES_H__
KCC_EACH_VECTOR_FAMILY(KCC_VECTOR_FAMILY)
typedef long4 long4_16a;
typedef ulong4 ulong4_16a;
typedef longlong4 longlong4_16a;
typedef ulonglong4 ulonglong4_16a;
typedef double4 double4_16a;
#endif

#ifndef __CUDA_FP16_H__
typedef struct half {
    uint16_t bits;
} half;
#endif

typedef struct bfloat16 {
    uint16_t bits;
} bfloat16;

// On the host the 16-bit types are only storage. In a kernel they convert like any other number.
KCC_INLINE uint32_t kcc_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

KCC_INLINE float kcc_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Drops `count` bits, rounding to nearest and ties to even.
KCC_INLINE uint32_t kcc_bits_round(uint32_t bits, uint32_t count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

KCC_INLINE float bfloat16_to_float(bfloat16 value) { return kcc_float_from_bits((uint32_t)value.bits << 16); }

KCC_INLINE bfloat16 bfloat16_from_float(float value) {
    uint32_t bits = kcc_float_bits(value);
    bfloat16 result = {(uint16_t)((bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FFF : kcc_bits_round(bits, 16))};
    return result;
}

#ifndef __CUDA_FP16_H__
KCC_INLINE float half_to_float(half value) {
    uint32_t sign = (uint32_t)(value.bits & 0x8000) << 16, size = value.bits & 0x7FFFU;
    if (size < 0x400) return kcc_float_from_bits(sign | kcc_float_bits((float)size / 16777216.0F));
    return kcc_float_from_bits(sign | ((size << 13) + (size < 0x7C00 ? 0x38000000 : 0x70000000)));
}

KCC_INLINE half half_from_float(float value) {
    uint32_t bits = kcc_float_bits(value), size = bits & 0x7FFFFFFF, exponent = size >> 23;
    uint32_t rounded = size > 0x7F800000 ? 0x7FFF // NaN
                       : exponent > 142  ? 0x7C00 // infinite
                       : exponent > 112  ? kcc_bits_round(size - 0x38000000, 13)
                       : exponent > 101  ? kcc_bits_round((size & 0x7FFFFF) | 0x800000, 126 - exponent)
                                         : 0;
    half result = {(uint16_t)((bits >> 16 & 0x8000) | rounded)};
    return result;
}
#endif

#endif
#endif
