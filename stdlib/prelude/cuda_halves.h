// cuda_fp16.h and cuda_bf16.h, which differ in little but names.

typedef half __half, __nv_half, nv_half;
typedef half2 __half2, __nv_half2, nv_half2;
typedef bfloat16 __nv_bfloat16, nv_bfloat16;
typedef bfloat162 __nv_bfloat162, nv_bfloat162;

// The builtins take and give bits: a ushort for one number, and an unsigned for a pair.
#define CAST __builtin_bit_cast
#define CALL1(name, T, Bits, builtin) \
    INLINE T name(T a) { return CAST(T, __builtin_##T##_##builtin(CAST(Bits, a))); }
#define CALL2(name, T, Bits, builtin) \
    INLINE T name(T a, T b) { return CAST(T, __builtin_##T##_##builtin(CAST(Bits, a), CAST(Bits, b))); }
#define CALL3(name, T, Bits, builtin) \
    INLINE T name(T a, T b, T c) { \
        return CAST(T, __builtin_##T##_##builtin(CAST(Bits, a), CAST(Bits, b), CAST(Bits, c))); \
    }

// The checker takes a call of the first for the operator itself. The second is its own expression, and so is
// never fused.
#define OPERATOR(T, name, operator, saturated) \
    INLINE T __h##name(T a, T b) { return a operator b; } \
    INLINE T __h##name##_rn(T a, T b) { return a operator b; } \
    INLINE T __h##name##_sat(T a, T b) { return saturated; }

#define ARITHMETIC(T, two, Bits, one, sign) \
    CALL1(__hneg##two, T, Bits, neg) CALL1(__habs##two, T, Bits, abs) \
    CALL2(__hmin##two, T, Bits, min) CALL2(__hmin##two##_nan, T, Bits, min_nan) \
    CALL2(__hmax##two, T, Bits, max) CALL2(__hmax##two##_nan, T, Bits, max_nan) \
    CALL3(__hfma##two, T, Bits, fma) CALL3(__hfma##two##_relu, T, Bits, fma_relu) \
    CALL3(__hfma##two##_sat, T, Bits, fma_sat) \
    OPERATOR(T, add##two, +, __hfma##two##_sat(a, CAST(T, (Bits)(one)), b)) \
    OPERATOR(T, sub##two, -, __hfma##two##_sat(b, CAST(T, (Bits)(one | sign)), a)) \
    OPERATOR(T, mul##two, *, __hfma##two##_sat(a, b, CAST(T, (Bits)(sign)))) \
    INLINE T __h##two##div(T a, T b) { return a / b; }

// The opposite of each ordered comparison is true for NaN.
#define COMPARISON(T, name, builtin, first, second, invert, invert_mask, ones) \
    INLINE bool __h##name(T a, T b) { \
        return invert __builtin_##T##_##builtin(CAST(ushort, first), CAST(ushort, second)); \
    } \
    INLINE unsigned __h##name##2_mask(T##2 a, T##2 b) { \
        return invert_mask __builtin_##T##2_##builtin(CAST(unsigned, first), CAST(unsigned, second)); \
    } \
    INLINE T##2 __h##name##2(T##2 a, T##2 b) { return CAST(T##2, __h##name##2_mask(a, b) & ones); } \
    INLINE bool __hb##name##2(T##2 a, T##2 b) { return __h##name##2_mask(a, b) == ~0U; }
#define OPPOSITES(T, name, opposite, builtin, first, second, ones) \
    COMPARISON(T, name, builtin, first, second, , , ones) COMPARISON(T, opposite, builtin, first, second, !, ~, ones)
#define COMPARISONS(T, ones) \
    OPPOSITES(T, eq, neu, eq, a, b, ones) OPPOSITES(T, ne, equ, ne, a, b, ones) \
    OPPOSITES(T, lt, geu, lt, a, b, ones) OPPOSITES(T, le, gtu, le, a, b, ones) \
    OPPOSITES(T, gt, leu, lt, b, a, ones) OPPOSITES(T, ge, ltu, le, b, a, ones) \
    INLINE bool __hisnan(T x) { return x != x; } \
    INLINE T##2 __hisnan2(T##2 v) { return __hneu2(v, v); } \
    INLINE int __hisinf(T x) { return isinf(x) ? (signbit(x) ? -1 : 1) : 0; }

INLINE half __float2half_rz(float x) { return CAST(half, __builtin_float_to_half_rz(x)); }
INLINE half __float2half_ru(float x) { return CAST(half, __builtin_float_to_half_ru(x)); }
INLINE half __float2half_rd(float x) { return CAST(half, __builtin_float_to_half_rd(x)); }

// A bfloat16 is the upper half of a float.
INLINE bfloat16 __kcc_to_bfloat16(float x, bool rounds_outward) {
    return CAST(bfloat16, (ushort)(isnan(x) ? 0x7FFF : (CAST(unsigned, x) + (rounds_outward ? 0xFFFF : 0)) >> 16));
}
INLINE bfloat16 __float2bfloat16_rz(float x) { return __kcc_to_bfloat16(x, false); }
INLINE bfloat16 __float2bfloat16_ru(float x) { return __kcc_to_bfloat16(x, !signbit(x)); }
INLINE bfloat16 __float2bfloat16_rd(float x) { return __kcc_to_bfloat16(x, signbit(x)); }

// Two roundings in one direction make one.
#define INTEGER(T, name, Integer, wide) \
    INLINE Integer __##T##2##name##_rz(T x) { return (Integer)x; } \
    INLINE Integer __##T##2##name##_rn(T x) { return (Integer)(T)rintf(x); } \
    INLINE Integer __##T##2##name##_ru(T x) { return (Integer)(T)ceilf(x); } \
    INLINE Integer __##T##2##name##_rd(T x) { return (Integer)(T)floorf(x); } \
    INLINE T __##name##2##T##_rn(Integer x) { return (T)x; } \
    INLINE T __##name##2##T##_rz(Integer x) { return __float2##T##_rz(__##wide##2float_rz(x)); } \
    INLINE T __##name##2##T##_ru(Integer x) { return __float2##T##_ru(__##wide##2float_ru(x)); } \
    INLINE T __##name##2##T##_rd(Integer x) { return __float2##T##_rd(__##wide##2float_rd(x)); }

#define CONVERSIONS(T) \
    INTEGER(T, short, short, int) INTEGER(T, int, int, int) INTEGER(T, ll, long long, ll) \
    INTEGER(T, ushort, ushort, uint) INTEGER(T, uint, unsigned, uint) INTEGER(T, ull, unsigned long long, ull) \
    INLINE signed char __##T##2char_rz(T x) { return (signed char)x; } \
    INLINE unsigned char __##T##2uchar_rz(T x) { return (unsigned char)x; } \
    INLINE T __float2##T(float x) { return (T)x; } \
    INLINE T __float2##T##_rn(float x) { return (T)x; } \
    INLINE T __double2##T(double x) { return (T)x; } \
    INLINE float __##T##2float(T x) { return x; } \
    INLINE short __##T##_as_short(T x) { return CAST(short, x); } \
    INLINE ushort __##T##_as_ushort(T x) { return CAST(ushort, x); } \
    INLINE T __short_as_##T(short x) { return CAST(T, x); } \
    INLINE T __ushort_as_##T(ushort x) { return CAST(T, x); } \
    INLINE T##2 __float2##T##2_rn(float x) { return (T##2){(T)x, (T)x}; } \
    INLINE T##2 __floats2##T##2_rn(float x, float y) { return CAST(T##2, __builtin_floats_to_##T##2(x, y)); } \
    INLINE T##2 __float22##T##2_rn(float2 v) { return __floats2##T##2_rn(v.x, v.y); } \
    INLINE float2 __##T##22float2(T##2 v) { return (float2){v.x, v.y}; } \
    INLINE T##2 __##T##2##T##2(T x) { return (T##2){x, x}; } \
    INLINE T##2 __halves2##T##2(T x, T y) { return (T##2){x, y}; } \
    INLINE T##2 __lows2##T##2(T##2 a, T##2 b) { return (T##2){a.x, b.x}; } \
    INLINE T##2 __highs2##T##2(T##2 a, T##2 b) { return (T##2){a.y, b.y}; } \
    INLINE T##2 __low2##T##2(T##2 v) { return (T##2){v.x, v.x}; } \
    INLINE T##2 __high2##T##2(T##2 v) { return (T##2){v.y, v.y}; } \
    INLINE T##2 __lowhigh2highlow(T##2 v) { return (T##2){v.y, v.x}; } \
    INLINE T __low2##T(T##2 v) { return v.x; } \
    INLINE T __high2##T(T##2 v) { return v.y; } \
    INLINE float __low2float(T##2 v) { return v.x; } \
    INLINE float __high2float(T##2 v) { return v.y; }

#define FUNCTION(T, name, result, ...) \
    INLINE T h##name(T a) { \
        float x = a; \
        ushort bits = CAST(ushort, (T)(result)); \
        __VA_ARGS__ \
        return CAST(T, bits); \
    } \
    INLINE T##2 h2##name(T##2 a) { return (T##2){h##name(a.x), h##name(a.y)}; }

#define FLOAT16(T, one) \
    ARITHMETIC(T, , ushort, one, 0x8000) ARITHMETIC(T##2, 2, unsigned, one * 0x10001U, 0x80008000U) \
    COMPARISONS(T, one * 0x10001U) CONVERSIONS(T) \
    FUNCTION(T, ceil, ceilf(x)) FUNCTION(T, floor, floorf(x)) FUNCTION(T, trunc, truncf(x)) FUNCTION(T, rint, rintf(x)) \
    FUNCTION(T, rcp, 1 / x) FUNCTION(T, sqrt, sqrtf(x)) FUNCTION(T, rsqrt, rsqrtf(x)) \
    INLINE T##2 __hcmadd(T##2 a, T##2 b, T##2 c) { \
        return __hfma2(__high2##T##2(a), (T##2){-b.y, b.x}, __hfma2(__low2##T##2(a), b, c)); \
    }
FLOAT16(half, 0x3C00)
FLOAT16(bfloat16, 0x3F80)

// The sine of x plus so many half turns. Unlike sinf, it stays precise under fast math.
INLINE float __kcc_sine(float x, float half_turns) {
    const float high = M_1_PI, low = M_1_PI - high;
    float whole = rintf(fmaf(x, high, half_turns));
    float sine = sinpif(fmaf(x, low, fmaf(x, high, half_turns - whole)));
    return (int)whole & 1 ? -sine : sine;
}

// CUDA rounds these correctly. Rounding the float does so too, but for a few arguments whose results lie close to
// a tie, on a GPU or on the cpu. The tests try every argument.
#define BUT(argument, result) if (CAST(ushort, a) == argument) bits = result;
FUNCTION(half, exp, fast_expf(x), BUT(0x1F79, 0x3C07) BUT(0x25CF, 0x3C17) BUT(0xC13B, 0x2CAF) BUT(0xC1EF, 0x2A97))
FUNCTION(half, exp2, exp2f(x), BUT(0x11C5, 0x3C01) BUT(0x9BF2, 0x3BFB) BUT(0xA86D, 0x3BD0))
FUNCTION(half, exp10, fast_exp10f(x),
         BUT(0x34DE, 0x4007) BUT(0x9766, 0x3BF7) BUT(0x9972, 0x3BF4) BUT(0xA5C4, 0x3B99) BUT(0xBF0A, 0x2473))
FUNCTION(half, log, fast_logf(x),
         BUT(0x160D, 0xC685) BUT(0x1D78, 0xC53B) BUT(0x3BFE, 0x9401) BUT(0x3C0B, 0x2178) BUT(0x6051, 0x4651))
FUNCTION(half, log2, fast_log2f(x), BUT(0x3489, 0xBF47) BUT(0x3BED, 0xA2E3))
FUNCTION(half, log10, fast_log10f(x),
         BUT(0x338F, 0xB903) BUT(0x33F8, 0xB8D5) BUT(0x57E1, 0x4033) BUT(0x69D0, 0x42F3) BUT(0x719D, 0x440F))
FUNCTION(half, sin, __kcc_sine(x, 0),
         BUT(0x8000, 0x8000) BUT(0x32B3, 0x32A7) BUT(0xB2B3, 0xB2A7) BUT(0x5CB0, 0xBBFF) BUT(0xDCB0, 0x3BFF))
FUNCTION(half, cos, __kcc_sine(x, 0.5f), BUT(0x2B7C, 0x3BFD) BUT(0xAB7C, 0x3BFD))
FUNCTION(half, tanh, tanhf(x))

FUNCTION(bfloat16, exp, exp2f(x * 0x1.715478p0f)) // log2(e), rounded up
FUNCTION(bfloat16, exp2, exp2f(x))
FUNCTION(bfloat16, exp10, fast_exp10f(x), BUT(0xBC95, 0x3F75))
FUNCTION(bfloat16, log, fast_logf(x))
FUNCTION(bfloat16, log2, fast_log2f(x))
FUNCTION(bfloat16, log10, fast_log10f(x))
FUNCTION(bfloat16, sin, sinf(x))
FUNCTION(bfloat16, cos, cosf(x))
FUNCTION(bfloat16, tanh, fast_tanhf(x))

#undef BUT
#undef CAST
#undef CALL1
#undef CALL2
#undef CALL3
#undef OPERATOR
#undef ARITHMETIC
#undef COMPARISON
#undef OPPOSITES
#undef COMPARISONS
#undef INTEGER
#undef CONVERSIONS
#undef FUNCTION
#undef FLOAT16

// The bits of a number or a pair. CUDA's are aggregates, so these take their members too.
#define RAW(name, Number, Pair) \
    struct name##_raw { \
        unsigned short x; \
        name##_raw() = default; \
        constexpr name##_raw(unsigned short x) : x(x) {} \
        constexpr name##_raw(int x) : x(x) {} \
        __device__ name##_raw(Number value) : x(__builtin_bit_cast(unsigned short, value)) {} \
        __device__ operator Number() const { return __builtin_bit_cast(Number, x); } \
    }; \
    struct __attribute__((aligned(4))) name##2_raw { \
        unsigned short x, y; \
        name##2_raw() = default; \
        constexpr name##2_raw(unsigned short x, unsigned short y) : x(x), y(y) {} \
        __device__ name##2_raw(Pair pair) : x(name##_raw(pair.x).x), y(name##_raw(pair.y).x) {} \
        __device__ operator Pair() const { return __builtin_bit_cast(Pair, *this); } \
    };
RAW(__half, __half, __half2) RAW(__nv_bfloat16, __nv_bfloat16, __nv_bfloat162)
#undef RAW
