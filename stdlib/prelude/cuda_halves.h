// cuda_fp16.h and cuda_bf16.h, which differ only in names. Functions are computed in float and rounded.

typedef half __half, __nv_half, nv_half;
typedef half2 __half2, __nv_half2, nv_half2;
typedef bfloat16 __nv_bfloat16, nv_bfloat16;
typedef bfloat162 __nv_bfloat162, nv_bfloat162;

// The sum is rounded to odd in double, so that the one rounding that follows is that of the exact result.
INLINE double __kcc_narrow_fma(double a, double b, double c) {
    double product = a * b, sum = product + c, part = sum - product;
    double error = (product - (sum - part)) + (c - part);
    long bits = __builtin_bit_cast(long, sum);
    if (isfinite(sum) && error != 0 && !(bits & 1)) bits += (error > 0) == (sum > 0) ? 1 : -1;
    return __builtin_bit_cast(double, bits);
}

#define UNARY(T, one, two, result)                                                                           \
    INLINE T one(T a) {                                                                                      \
        float x = a;                                                                                         \
        return (T)(result);                                                                                  \
    }                                                                                                        \
    INLINE T##2 two(T##2 a) { return (T##2){one(a.x), one(a.y)}; }

#define BINARY(T, one, two, result)                                                                          \
    INLINE T one(T a, T b) {                                                                                 \
        float x = a, y = b;                                                                                  \
        return (T)(result);                                                                                  \
    }                                                                                                        \
    INLINE T##2 two(T##2 a, T##2 b) { return (T##2){one(a.x, b.x), one(a.y, b.y)}; }

#define TERNARY(T, one, two, result)                                                                         \
    INLINE T one(T a, T b, T c) {                                                                            \
        float x = (T)__kcc_narrow_fma(a, b, c);                                                              \
        return (T)(result);                                                                                  \
    }                                                                                                        \
    INLINE T##2 two(T##2 a, T##2 b, T##2 c) { return (T##2){one(a.x, b.x, c.x), one(a.y, b.y, c.y)}; }

#define ARITHMETIC(T, name, result)                                                                          \
    BINARY(T, __h##name, __h##name##2, result)                                                               \
    BINARY(T, __h##name##_rn, __h##name##2_rn, result)                                                       \
    BINARY(T, __h##name##_sat, __h##name##2_sat, __saturatef(result))

#define FUNCTION(T, name) UNARY(T, h##name, h2##name, name##f(x))

#define COMPARISON(T, name, result)                                                                          \
    INLINE bool __h##name(T a, T b) { return result; }                                                       \
    INLINE T##2 __h##name##2(T##2 a, T##2 b) { return (T##2){__h##name(a.x, b.x), __h##name(a.y, b.y)}; }    \
    INLINE unsigned __h##name##2_mask(T##2 a, T##2 b) {                                                      \
        return 0xFFFFU * __h##name(a.x, b.x) | 0xFFFF0000U * __h##name(a.y, b.y);                            \
    }                                                                                                        \
    INLINE bool __hb##name##2(T##2 a, T##2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }

// These saturate. A cast does so only for 32 and 64 bits.
INLINE short __kcc_to_short(float x) { return clamp((int)x, SHRT_MIN, SHRT_MAX); }
INLINE ushort __kcc_to_ushort(float x) { return min((unsigned)x, USHRT_MAX); }
INLINE int __kcc_to_int(float x) { return (int)x; }
INLINE unsigned __kcc_to_uint(float x) { return (unsigned)x; }
INLINE long long __kcc_to_ll(float x) { return (long long)x; }
INLINE unsigned long long __kcc_to_ull(float x) { return (unsigned long long)x; }

#define INTEGER(T, name, Integer)                                                                            \
    INLINE Integer __##T##2##name##_rz(T x) { return __kcc_to_##name(x); }                                   \
    INLINE Integer __##T##2##name##_rn(T x) { return __kcc_to_##name(rintf(x)); }                            \
    INLINE Integer __##T##2##name##_ru(T x) { return __kcc_to_##name(ceilf(x)); }                            \
    INLINE Integer __##T##2##name##_rd(T x) { return __kcc_to_##name(floorf(x)); }                           \
    INLINE T __##name##2##T##_rn(Integer x) { return (T)x; }

// clang-format off
#define NUMBERS(T) \
    INTEGER(T, short, short) INTEGER(T, int, int) INTEGER(T, ll, long long) \
    INTEGER(T, ushort, ushort) INTEGER(T, uint, unsigned) INTEGER(T, ull, unsigned long long) \
    ARITHMETIC(T, add, x + y) ARITHMETIC(T, sub, x - y) ARITHMETIC(T, mul, x * y) \
    BINARY(T, __hdiv, __h2div, x / y) \
    BINARY(T, __hmin, __hmin2, fminf(x, y)) \
    BINARY(T, __hmax, __hmax2, fmaxf(x, y)) \
    BINARY(T, __hmin_nan, __hmin2_nan, isunordered(x, y) ? NAN : fminf(x, y)) \
    BINARY(T, __hmax_nan, __hmax2_nan, isunordered(x, y) ? NAN : fmaxf(x, y)) \
    TERNARY(T, __hfma, __hfma2, x) \
    TERNARY(T, __hfma_sat, __hfma2_sat, __saturatef(x)) \
    TERNARY(T, __hfma_relu, __hfma2_relu, x < 0 ? 0 : x) \
    UNARY(T, __hneg, __hneg2, -x) UNARY(T, __habs, __habs2, fabsf(x)) UNARY(T, hrcp, h2rcp, 1 / x)

#define FUNCTIONS(T) \
    FUNCTION(T, sqrt) FUNCTION(T, rsqrt) FUNCTION(T, exp) FUNCTION(T, exp2) FUNCTION(T, exp10) \
    FUNCTION(T, log) FUNCTION(T, log2) FUNCTION(T, log10) FUNCTION(T, sin) FUNCTION(T, cos) \
    FUNCTION(T, tanh) FUNCTION(T, ceil) FUNCTION(T, floor) FUNCTION(T, trunc) FUNCTION(T, rint)

#define COMPARISONS(T) \
    COMPARISON(T, eq, a == b)         COMPARISON(T, equ, !(a < b || a > b)) \
    COMPARISON(T, ne, a < b || a > b) COMPARISON(T, neu, a != b) \
    COMPARISON(T, lt, a < b)          COMPARISON(T, ltu, !(a >= b)) \
    COMPARISON(T, le, a <= b)         COMPARISON(T, leu, !(a > b)) \
    COMPARISON(T, gt, a > b)          COMPARISON(T, gtu, !(a <= b)) \
    COMPARISON(T, ge, a >= b)         COMPARISON(T, geu, !(a < b))
// clang-format on

#define NARROW(T)                                                                                            \
    INLINE T __float2##T(float x) { return (T)x; }                                                           \
    INLINE T __float2##T##_rn(float x) { return (T)x; }                                                      \
    INLINE T __double2##T(double x) { return (T)x; }                                                         \
    INLINE float __##T##2float(T x) { return x; }                                                            \
    INLINE short __##T##_as_short(T x) { return __builtin_bit_cast(short, x); }                              \
    INLINE ushort __##T##_as_ushort(T x) { return __builtin_bit_cast(ushort, x); }                           \
    INLINE T __short_as_##T(short x) { return __builtin_bit_cast(T, x); }                                    \
    INLINE T __ushort_as_##T(ushort x) { return __builtin_bit_cast(T, x); }                                  \
    INLINE T __float2##T##_rz(float x) {                                                                     \
        return __ushort_as_##T(__##T##_as_ushort((T)x) - (fabsf((T)x) > fabsf(x)));                          \
    }                                                                                                        \
    INLINE T __float2##T##_ru(float x) {                                                                     \
        return __ushort_as_##T(__##T##_as_ushort(__float2##T##_rz(x)) + (__float2##T##_rz(x) < x));          \
    }                                                                                                        \
    INLINE T __float2##T##_rd(float x) { return -__float2##T##_ru(-x); }                                     \
    INLINE T##2 __float2##T##2_rn(float x) { return (T##2){(T)x, (T)x}; }                                    \
    INLINE T##2 __floats2##T##2_rn(float x, float y) { return (T##2){(T)x, (T)y}; }                          \
    INLINE T##2 __float22##T##2_rn(float2 v) { return (T##2){(T)v.x, (T)v.y}; }                              \
    INLINE float2 __##T##22float2(T##2 v) { return (float2){v.x, v.y}; }                                     \
    INLINE T##2 __##T##2##T##2(T x) { return (T##2){x, x}; }                                                 \
    INLINE T##2 __halves2##T##2(T x, T y) { return (T##2){x, y}; }                                           \
    INLINE T##2 __lows2##T##2(T##2 a, T##2 b) { return (T##2){a.x, b.x}; }                                   \
    INLINE T##2 __highs2##T##2(T##2 a, T##2 b) { return (T##2){a.y, b.y}; }                                  \
    INLINE T##2 __low2##T##2(T##2 v) { return (T##2){v.x, v.x}; }                                            \
    INLINE T##2 __high2##T##2(T##2 v) { return (T##2){v.y, v.y}; }                                           \
    INLINE T##2 __lowhigh2highlow(T##2 v) { return (T##2){v.y, v.x}; }                                       \
    INLINE T __low2##T(T##2 v) { return v.x; }                                                               \
    INLINE T __high2##T(T##2 v) { return v.y; }                                                              \
    INLINE float __low2float(T##2 v) { return v.x; }                                                         \
    INLINE float __high2float(T##2 v) { return v.y; }                                                        \
    INLINE bool __hisnan(T x) { return isnan(x); }                                                           \
    INLINE T##2 __hisnan2(T##2 v) { return (T##2){isnan(v.x), isnan(v.y)}; }                                 \
    INLINE int __hisinf(T x) { return isinf(x) ? (x < 0 ? -1 : 1) : 0; }                                     \
    NUMBERS(T) FUNCTIONS(T) COMPARISONS(T)

NARROW(half)
NARROW(bfloat16)

#undef UNARY
#undef BINARY
#undef TERNARY
#undef ARITHMETIC
#undef FUNCTION
#undef COMPARISON
#undef INTEGER
#undef NUMBERS
#undef FUNCTIONS
#undef COMPARISONS
#undef NARROW
