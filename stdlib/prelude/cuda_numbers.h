// CUDA's integer, float and conversion intrinsics.

#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_MIN_DENORM_F FLT_TRUE_MIN
#define CUDART_NORM_HUGE_F FLT_MAX
#define CUDART_INF HUGE_VAL
#define CUDART_NAN ((double)NAN)
#define CUDART_MIN_DENORM DBL_TRUE_MIN

// clang-format off
#define CONSTANT(name, value) \
    static const double CUDART_##name = value; \
    static const float CUDART_##name##_F = value;
CONSTANT(ZERO, 0.0)            CONSTANT(NEG_ZERO, -0.0)    CONSTANT(ONE, 1.0)        CONSTANT(THIRD, 1.0 / 3)
CONSTANT(PI, M_PI)             CONSTANT(PIO2, M_PI_2)      CONSTANT(PIO4, M_PI_4)    CONSTANT(3PIO4, 3 * M_PI_4)
CONSTANT(SQRT_HALF, M_SQRT1_2) CONSTANT(SQRT_TWO, M_SQRT2) CONSTANT(2_OVER_PI, M_2_PI)
CONSTANT(LN2, M_LN2)           CONSTANT(LNT, M_LN10)       CONSTANT(L2E, M_LOG2E)    CONSTANT(LGE, M_LOG10E)
CONSTANT(L2T, 3.3219280948873623479) CONSTANT(LG2, 0.30102999566398119521) CONSTANT(LNPI, 1.1447298858494001741)
CONSTANT(SQRT_2PI, 2.5066282746310005024)
CONSTANT(SQRT_2OPI, 0.79788456080286535588) CONSTANT(SQRT_2_OVER_PI, 0.79788456080286535588)
#undef CONSTANT

#define __signbit signbit
// clang-format on
#define __signbitf signbit
#define __fmaf_ieee_rn fmaf
#define __expf fast_expf
#define __exp10f fast_exp10f
#define __logf fast_logf
#define __log2f fast_log2f
#define __log10f fast_log10f
#define __sinf fast_sinf
#define __cosf fast_cosf
#define __tanf fast_tanf
#define __tanhf tanhf
#define __powf fast_powf
#define __fdividef fast_fdividef
#define __sincosf fast_sincosf
#define __isnan isnan
#define __isnanf isnan
#define __isinf isinf
#define __isinff isinf
#define __finite isfinite
#define __finitef isfinite

                        INLINE float __saturatef(float x) {
    return fminf(fmaxf(x, 0), 1);
}
INLINE float saturate(float x) { return __saturatef(x); }
INLINE float fdividef(float a, float b) { return a / b; }
INLINE float __frsqrt_rn(float x) { return (float)(1 / sqrt((double)x)); }
INLINE float norm4df(float a, float b, float c, float d) { return hypotf(hypotf(a, b), hypotf(c, d)); }
INLINE double norm4d(double a, double b, double c, double d) { return hypot(hypot(a, b), hypot(c, d)); }
INLINE float rnorm4df(float a, float b, float c, float d) { return 1 / norm4df(a, b, c, d); }
INLINE double rnorm4d(double a, double b, double c, double d) { return 1 / norm4d(a, b, c, d); }

// clang-format off
#define NORM(T, suffix) \
    INLINE T norm##suffix(int count, const T *values) { \
        T length = 0; \
        for (int i = 0; i < count; i++) length = hypot(length, values[i]); \
        return length; \
    } \
    INLINE T rnorm##suffix(int count, const T *values) { return 1 / norm##suffix(count, values); }
NORM(float, f)
NORM(double, )
#undef NORM
// clang-format on

// Each is its own expression, so none is fused with its neighbours.
#define ROUNDED(T, letter, fused)                                                                            \
    INLINE T __##letter##add_rn(T a, T b) { return a + b; }                                                  \
    INLINE T __##letter##sub_rn(T a, T b) { return a - b; }                                                  \
    INLINE T __##letter##mul_rn(T a, T b) { return a * b; }                                                  \
    INLINE T __##letter##div_rn(T a, T b) { return a / b; }                                                  \
    INLINE T __##letter##rcp_rn(T x) { return 1 / x; }                                                       \
    INLINE T __##letter##sqrt_rn(T x) { return sqrt(x); }                                                    \
    INLINE T __##fused##_rn(T a, T b, T c) { return fused(a, b, c); }                                        \
    DIRECTED(T, letter, rz) DIRECTED(T, letter, ru) DIRECTED(T, letter, rd)
#define DIRECTED(T, letter, mode)                                                                            \
    INLINE T __##letter##sub_##mode(T a, T b) { return __##letter##add_##mode(a, -b); }                      \
    INLINE T __##letter##rcp_##mode(T x) { return __##letter##div_##mode(1, x); }
ROUNDED(float, f, fmaf)
ROUNDED(double, d, fma)
#undef ROUNDED
#undef DIRECTED

#define BITS(name, To, From)                                                                                 \
    INLINE To name(From x) { return __builtin_bit_cast(To, x); }
BITS(__float_as_int, int, float)
BITS(__float_as_uint, unsigned, float)
BITS(__int_as_float, float, int)
BITS(__uint_as_float, float, unsigned)
BITS(__double_as_longlong, long long, double)
BITS(__longlong_as_double, double, long long)
#undef BITS

INLINE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
INLINE int __double2loint(double x) { return __double_as_longlong(x); }
INLINE double __hiloint2double(int high, int low) {
    return __longlong_as_double((ulong)high << 32 | (unsigned)low);
}
INLINE float __double2float_rn(double x) { return (float)x; }

// An integer's nearest value, moved one step if it lies on the wrong side. `side` is +1 to round up.
// clang-format off
[generic(Real, Integer)] INLINE Real __kcc_round_toward(Real nearest, Integer x, int side) {
    Integer back = (Integer)nearest; // saturates only when `nearest` is one past the largest integer
    int error = back != x ? (back > x ? 1 : -1) : (double)nearest == 0x1p31 * (sizeof x == 8 ? 0x1p32 : 1) * ((Integer)-1 > 0 ? 2 : 1);
    return error == -side ? nextafter(nearest, (Real)(side * INFINITY)) : nearest;
}
// clang-format on

#define CONVERT(Real, name, Integer)                                                                         \
    INLINE Integer __##Real##2##name##_rz(Real x) { return (Integer)x; }                                     \
    INLINE Integer __##Real##2##name##_rn(Real x) { return (Integer)rint(x); }                               \
    INLINE Integer __##Real##2##name##_ru(Real x) { return (Integer)ceil(x); }                               \
    INLINE Integer __##Real##2##name##_rd(Real x) { return (Integer)floor(x); }                              \
    INLINE Real __##name##2##Real##_rn(Integer x) { return (Real)x; }                                        \
    INLINE Real __##name##2##Real##_ru(Integer x) { return __kcc_round_toward((Real)x, x, 1); }              \
    INLINE Real __##name##2##Real##_rd(Integer x) { return __kcc_round_toward((Real)x, x, -1); }             \
    INLINE Real __##name##2##Real##_rz(Integer x) { return __kcc_round_toward((Real)x, x, x > 0 ? -1 : 1); }
// clang-format off
CONVERT(float, int, int)                CONVERT(double, int, int)
CONVERT(float, uint, unsigned)          CONVERT(double, uint, unsigned)
CONVERT(float, ll, long long)           CONVERT(double, ll, long long)
CONVERT(float, ull, unsigned long long) CONVERT(double, ull, unsigned long long)
#undef CONVERT

INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
// clang-format on
INLINE int __popcll(unsigned long long x) { return __builtin_popcountl(x); }
INLINE int __clz(int x) { return __builtin_clz(x); }
INLINE int __clzll(long long x) { return __builtin_clzl(x); }
INLINE int __ffs(int x) { return __builtin_ffs(x); }
INLINE int __ffsll(long long x) { return __builtin_ffsl(x); }
INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
INLINE unsigned umin(unsigned a, unsigned b) { return min(a, b); }
INLINE unsigned umax(unsigned a, unsigned b) { return max(a, b); }
INLINE long long llmin(long long a, long long b) { return min(a, b); }
INLINE long long llmax(long long a, long long b) { return max(a, b); }
INLINE unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
INLINE unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }
INLINE int __mul24(int a, int b) {
    return (unsigned)((int)((unsigned)a << 8) >> 8) * (unsigned)((int)((unsigned)b << 8) >> 8);
}
INLINE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
INLINE unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }
INLINE int __hadd(int a, int b) { return ((long)a + b) >> 1; }
INLINE int __rhadd(int a, int b) { return ((long)a + b + 1) >> 1; }
INLINE unsigned __uhadd(unsigned a, unsigned b) { return ((long)a + b) >> 1; }
INLINE unsigned __urhadd(unsigned a, unsigned b) { return ((long)a + b + 1) >> 1; }

#define FUNNEL(name, shifted)                                                                                \
    INLINE unsigned name(unsigned low, unsigned high, unsigned count) {                                      \
        return ((ulong)high << 32 | low) shifted;                                                            \
    }
FUNNEL(__funnelshift_l, << (count & 31) >> 32)
FUNNEL(__funnelshift_lc, << min(count, 32U) >> 32)
FUNNEL(__funnelshift_r, >> (count & 31))
FUNNEL(__funnelshift_rc, >> min(count, 32U))
#undef FUNNEL

#define DOT4(T, Byte, Vector)                                                                                \
    INLINE T __dp4a(T a, T b, T sum) {                                                                       \
        for (int shift = 0; shift < 32; shift += 8)                                                          \
            sum += (unsigned)((Byte)(a >> shift) * (Byte)(b >> shift));                                      \
        return sum;                                                                                          \
    }                                                                                                        \
    INLINE T __dp4a(Vector a, Vector b, T sum) {                                                             \
        return __dp4a(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum);                              \
    }
#define DOT2(T, Short, Byte)                                                                                 \
    INLINE T __dp2a_lo(T a, T b, T sum) {                                                                    \
        return sum + (unsigned)((Short)a * (Byte)b) + (unsigned)((Short)(a >> 16) * (Byte)(b >> 8));         \
    }                                                                                                        \
    INLINE T __dp2a_hi(T a, T b, T sum) { return __dp2a_lo(a, b >> 16, sum); }
DOT4(int, signed char, char4)
DOT4(unsigned, unsigned char, uchar4)
DOT2(int, short, signed char)
DOT2(unsigned, unsigned short, unsigned char)
#undef DOT4
#undef DOT2

// The place of the `count`th set bit from `base` on, upwards or downwards by its sign.
INLINE unsigned __fns(unsigned mask, unsigned base, int count) {
    if (!count) return mask >> base & 1 ? base : ~0U;
    for (int step = count > 0 ? 1 : -1; base < 32; base += step)
        if (mask >> base & 1 && !(count -= step)) return base;
    return ~0U;
}
