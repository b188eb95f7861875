// What every kernel can use without an #include. The build indexes each declaration, and each macro that is
// still defined at the end, by its name; a compilation loads only those that it mentions. They lie in a scope
// around the user's, so users may define the same names. Functions may be overloaded. There is no
// __KCC_ARCH__ here, since this is preprocessed only once.

#define __KCC__ 1
#define __STDC__ 1
#define __STDC_VERSION__ 201112L
#define __STDC_HOSTED__ 0
#define __STDC_NO_ATOMICS__ 1
#define __STDC_NO_COMPLEX__ 1
#define __STDC_NO_THREADS__ 1
#define __STDC_NO_VLA__ 1
#define __STDC_UTF_16__ 1
#define __STDC_UTF_32__ 1
// The same source always gives the same code.
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"

// What portable code asks of GCC and Clang.
#define __LP64__ 1
#define _LP64 1
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_FLOAT__ 4
#define __SIZEOF_DOUBLE__ 8
#define __SIZEOF_SIZE_T__ 8
#define __SIZEOF_PTRDIFF_T__ 8
#define __SIZEOF_WCHAR_T__ 4
#define __SIZE_MAX__ 0xffffffffffffffffUL
#define __PTRDIFF_MAX__ 0x7fffffffffffffffL
#define __FLT_EVAL_METHOD__ 0
#define __SCHAR_MAX__ 0x7f
#define __SHRT_MAX__ 0x7fff
#define __INT_MAX__ 0x7fffffff
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL
#define __INT8_MAX__ INT8_MAX
#define __INT16_MAX__ INT16_MAX
#define __INT32_MAX__ INT32_MAX
#define __INT64_MAX__ INT64_MAX
#define __INTPTR_MAX__ INTPTR_MAX
#define __UINT8_MAX__ UINT8_MAX
#define __UINT16_MAX__ UINT16_MAX
#define __UINT32_MAX__ UINT32_MAX
#define __UINT64_MAX__ UINT64_MAX
#define __UINTPTR_MAX__ UINTPTR_MAX
#define __SIZE_TYPE__ unsigned long
#define __PTRDIFF_TYPE__ long
#define __INTPTR_TYPE__ long
#define __UINTPTR_TYPE__ unsigned long
#define __WCHAR_TYPE__ int
#define __INT8_TYPE__ signed char
#define __INT16_TYPE__ short
#define __INT32_TYPE__ int
#define __INT64_TYPE__ long
#define __UINT8_TYPE__ unsigned char
#define __UINT16_TYPE__ unsigned short
#define __UINT32_TYPE__ unsigned
#define __UINT64_TYPE__ unsigned long
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __ORDER_PDP_ENDIAN__ 3412
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __has_attribute(name) __has_attribute_##name
#define __has_attribute_aligned 1
#define __has_attribute___aligned__ 1
#define __has_attribute_packed 1
#define __has_attribute___packed__ 1
#define __has_attribute_noinline 1
#define __has_attribute___noinline__ 1
#define __has_attribute_always_inline 1
#define __has_attribute___always_inline__ 1
#define __has_builtin(name) 0
#define __has_c_attribute(name) 0
#define __has_cpp_attribute(name) 0
#define __has_extension(name) 0
#define __has_feature(name) 0
#define __extension__
#define __FUNCTION__ __func__
#define __PRETTY_FUNCTION__ __func__
#define typeof __typeof__
#define __builtin_popcountll __builtin_popcountl
#define __builtin_clzll __builtin_clzl
#define __builtin_ctzll __builtin_ctzl
#define __builtin_ffsll __builtin_ffsl
#define __builtin_memcpy memcpy
#define __builtin_memmove memmove
#define __builtin_memset memset
#define __builtin_memcmp memcmp
#define __builtin_memchr memchr
#define __builtin_strlen strlen
#define __builtin_strcmp strcmp
#define __builtin_strncmp strncmp
#define __builtin_strcpy strcpy
#define __builtin_strncpy strncpy
#define __builtin_strchr strchr
#define __builtin_isnan isnan
#define __builtin_isinf isinf
#define __builtin_isfinite isfinite
#define __builtin_isnormal isnormal
#define __builtin_signbit signbit
#define __builtin_isgreater isgreater
#define __builtin_isgreaterequal isgreaterequal
#define __builtin_isless isless
#define __builtin_islessequal islessequal
#define __builtin_islessgreater islessgreater
#define __builtin_isunordered isunordered
#define __FLT_MIN__ FLT_MIN
#define __FLT_MAX__ FLT_MAX
#define __FLT_EPSILON__ FLT_EPSILON
#define __FLT_MANT_DIG__ FLT_MANT_DIG
#define __FLT_MIN_EXP__ FLT_MIN_EXP
#define __FLT_MAX_EXP__ FLT_MAX_EXP
#define __DBL_MIN__ DBL_MIN
#define __DBL_MAX__ DBL_MAX
#define __DBL_EPSILON__ DBL_EPSILON
#define __DBL_MANT_DIG__ DBL_MANT_DIG
#define __DBL_MIN_EXP__ DBL_MIN_EXP
#define __DBL_MAX_EXP__ DBL_MAX_EXP

#define NULL ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)

#ifndef __cplusplus
typedef _Bool bool;
enum { false, true };
#endif
typedef _Float16 half;
typedef __bf16 bfloat16;

#include "float.h"
#include "limits.h"
#include "stdint.h"

#include "math.h"
#include "string.h"

#include <kcc/types.h>
#define KCC_INLINE static inline
KCC_EACH_VECTOR_FAMILY(KCC_VECTOR_FAMILY)
#undef KCC_INLINE
#undef KCC_EACH_VECTOR_FAMILY
#undef KCC_VECTOR_FAMILY
#undef KCC_TYPES_H

typedef struct __attribute__((aligned(4))) half2 {
    half x, y;
} half2;

typedef struct __attribute__((aligned(4))) bfloat162 {
    bfloat16 x, y;
} bfloat162;

static inline half2 make_half2(half x, half y) { return (half2){x, y}; }
static inline bfloat162 make_bfloat162(bfloat16 x, bfloat16 y) { return (bfloat162){x, y}; }

// As <kcc/types.h> has them on the host.
static inline float half_to_float(half value) { return value; }
static inline half half_from_float(float value) { return (half)value; }
static inline float bfloat16_to_float(bfloat16 value) { return value; }
static inline bfloat16 bfloat16_from_float(float value) { return (bfloat16)value; }
