// The math builtins that libm lacks: CUDA's additions, directed rounding, and half precision. A float
// function rounds the result of the double one.
#include "codegen/cpu/jit/library.h"
#include "support/float16.h"

#include <fenv.h>
#include <math.h>
#include <stdint.h>

enum { NEWTON_STEPS = 8 };

static double reciprocal_sqrt(double x) { return 1 / sqrt(x); }
static double reciprocal_cbrt(double x) { return 1 / cbrt(x); }
static double reciprocal_hypot(double x, double y) { return 1 / hypot(x, y); }
static double norm3(double x, double y, double z) { return (double)hypotl(hypotl(x, y), z); }
static double reciprocal_norm3(double x, double y, double z) { return 1 / norm3(x, y, z); }
static double norm4(double x, double y, double z, double w) {
    return (double)hypotl(hypotl(x, y), hypotl(z, w));
}
static double reciprocal_norm4(double x, double y, double z, double w) { return 1 / norm4(x, y, z, w); }

// As on a GPU, the quotient has three bits, and is 0 where the remainder is NaN.
static double remainder_quotient(double x, double y, int *quotient) {
    *quotient = 0;
    double rest = remquo(x, y, quotient);
    *quotient %= 8;
    return rest;
}

// The reduction is exact, so whole and half turns give exact zeros.
static double sin_pi(double x) {
    double reduced = remainder(x, 2);
    if (fabs(reduced) > 0.5) reduced = copysign(1, reduced) - reduced;
    return reduced == 0 ? copysign(0, x) : (double)sinl(M_PIl * reduced);
}

static double cos_pi(double x) { return (double)sinl(M_PIl * (0.5L - fabs(remainder(x, 2)))); }

static void sincos_pi(double x, double *sine, double *cosine) {
    *sine = sin_pi(x);
    *cosine = cos_pi(x);
}

static void sincos_pi_float(float x, float *sine, float *cosine) {
    *sine = (float)sin_pi(x);
    *cosine = (float)cos_pi(x);
}

// exp(x * x) * erfc(x); for large x, by its continued fraction.
static double scaled_erfc(double x) {
    enum { FRACTION_FROM = 12, FRACTION_TERMS = 16 };
    if (x < FRACTION_FROM) return (double)(expl((long double)x * x) * erfcl(x));
    double denominator = x;
    for (int term = FRACTION_TERMS; term > 0; term--) denominator = x + term / 2.0 / denominator;
    return M_2_SQRTPI / 2 / denominator;
}

// For |y| <= 1/2.
static double inverse_erf_central(double y) {
    long double x = y / M_2_SQRTPIl;
    for (int step = 0; step < NEWTON_STEPS && y != 0; step++) x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
    return (double)x;
}

// In the tail, Newton's method runs on the logarithm, which is nearly a parabola.
static double inverse_erfc(double y) {
    if (y > 1.5) return -inverse_erfc(2 - y);
    if (y >= 0.5) return inverse_erf_central(1 - y);
    long double x = sqrtl(-logl(y));
    for (int step = 0; step < NEWTON_STEPS && y > 0; step++)
        x += logl(erfcl(x) / y) * scaled_erfc((double)x) / M_2_SQRTPIl;
    return (double)x;
}

static double inverse_erf(double y) {
    return fabs(y) <= 0.5 ? inverse_erf_central(y) : copysign(inverse_erfc(1 - fabs(y)), y);
}
static double normal_cdf(double x) { return (double)(erfcl(-x * M_SQRT1_2l) / 2); }
static double inverse_normal_cdf(double p) { return 0 - M_SQRT2 * inverse_erfc(2 * p); }

#define FLOAT_VERSION(function, parameters, arguments)                                                       \
    static float function##_float parameters { return (float)function arguments; }
#define FLOAT_VERSION1(function) FLOAT_VERSION(function, (float x), (x))
FLOAT_VERSION1(reciprocal_sqrt)
FLOAT_VERSION1(reciprocal_cbrt)
FLOAT_VERSION1(sin_pi)
FLOAT_VERSION1(cos_pi)
FLOAT_VERSION1(scaled_erfc)
FLOAT_VERSION1(inverse_erf)
FLOAT_VERSION1(inverse_erfc)
FLOAT_VERSION1(normal_cdf)
FLOAT_VERSION1(inverse_normal_cdf)
FLOAT_VERSION(remainder_quotient, (float x, float y, int *quotient), (x, y, quotient))
FLOAT_VERSION(reciprocal_hypot, (float x, float y), (x, y))
FLOAT_VERSION(norm3, (float x, float y, float z), (x, y, z))
FLOAT_VERSION(reciprocal_norm3, (float x, float y, float z), (x, y, z))
FLOAT_VERSION(norm4, (float x, float y, float z, float w), (x, y, z, w))
FLOAT_VERSION(reciprocal_norm4, (float x, float y, float z, float w), (x, y, z, w))

// Volatile operands and a volatile result pin the operation between the two changes of mode.
#define ROUNDED(name, mode, Result, parameters, expression)                                                  \
    static Result name parameters {                                                                          \
        int usual = fegetround();                                                                            \
        fesetround(mode);                                                                                    \
        volatile Result result = expression;                                                                 \
        fesetround(usual);                                                                                   \
        return result;                                                                                       \
    }
#define DIRECTED(name, ...)                                                                                  \
    ROUNDED(name##_rz, FE_TOWARDZERO, __VA_ARGS__)                                                           \
    ROUNDED(name##_ru, FE_UPWARD, __VA_ARGS__) ROUNDED(name##_rd, FE_DOWNWARD, __VA_ARGS__)
DIRECTED(fadd, float, (volatile float x, volatile float y), x + y)
DIRECTED(fsub, float, (volatile float x, volatile float y), x - y)
DIRECTED(fmul, float, (volatile float x, volatile float y), (x * y))
DIRECTED(fdiv, float, (volatile float x, volatile float y), x / y)
DIRECTED(frcp, float, (volatile float x), 1 / x)
DIRECTED(fsqrt, float, (volatile float x), sqrtf(x))
DIRECTED(fmaf, float, (volatile float x, volatile float y, volatile float z), fmaf(x, y, z))
DIRECTED(fmaf_ieee, float, (volatile float x, volatile float y, volatile float z), fmaf(x, y, z))
DIRECTED(dadd, double, (volatile double x, volatile double y), x + y)
DIRECTED(dsub, double, (volatile double x, volatile double y), x - y)
DIRECTED(dmul, double, (volatile double x, volatile double y), (x * y))
DIRECTED(ddiv, double, (volatile double x, volatile double y), x / y)
DIRECTED(drcp, double, (volatile double x), 1 / x)
DIRECTED(dsqrt, double, (volatile double x), sqrt(x))
DIRECTED(fma, double, (volatile double x, volatile double y, volatile double z), fma(x, y, z))
DIRECTED(double2float, float, (volatile double x), (float)x)
DIRECTED(int2float, float, (volatile int32_t x), (float)x)
DIRECTED(uint2float, float, (volatile uint32_t x), (float)x)
DIRECTED(ll2float, float, (volatile int64_t x), (float)x)
DIRECTED(ull2float, float, (volatile uint64_t x), (float)x)
DIRECTED(ll2double, double, (volatile int64_t x), (double)x)
DIRECTED(ull2double, double, (volatile uint64_t x), (double)(long double)x)

static float half_to_float(uint32_t half) { return (float)float16_widen((uint16_t)half, HALF_FRACTION_BITS); }
static uint32_t double_to_half(double value) { return float16_narrow(value, HALF_FRACTION_BITS); }
static uint32_t float_to_half(float value) { return isnan(value) ? INT16_MAX : double_to_half(value); }

// The bits of a half count its steps from zero.
static uint32_t float_to_half_rz(float value) {
    uint32_t nearest = float_to_half(value);
    return nearest - (fabsf(half_to_float(nearest)) > fabsf(value));
}

static uint32_t float_to_half_ru(float value) {
    uint32_t inner = float_to_half_rz(value);
    return inner + (half_to_float(inner) < value);
}

static uint32_t float_to_half_rd(float value) {
    uint32_t inner = float_to_half_rz(value);
    return inner + (half_to_float(inner) > value);
}

static uint32_t byte_permute(uint32_t low, uint32_t high, uint32_t selector) {
    uint64_t bytes = (uint64_t)high << 32 | low;
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= (uint32_t)(uint8_t)(bytes >> 8 * (selector >> 4 * i & 7)) << 8 * i;
    return result;
}

#define BOTH_PRECISIONS(name, function)                                                                      \
    LIBRARY_FUNCTION(name, function), LIBRARY_FUNCTION(name "f", function##_float)
#define FAST(function) LIBRARY_FUNCTION("fast_" #function, function)
#define INTERNAL(function) LIBRARY_FUNCTION("__builtin_" #function, function)
#define MODE(function) LIBRARY_FUNCTION("__" #function, function)
#define MODES(name) MODE(name##_rz), MODE(name##_ru), MODE(name##_rd)

// clang-format off
const LibraryFunction library_math[] = {
    LIBRARY_FUNCTION("rsqrt", reciprocal_sqrt), BOTH_PRECISIONS("rcbrt", reciprocal_cbrt), BOTH_PRECISIONS("rhypot", reciprocal_hypot),
    BOTH_PRECISIONS("norm3d", norm3), BOTH_PRECISIONS("rnorm3d", reciprocal_norm3),
    BOTH_PRECISIONS("norm4d", norm4), BOTH_PRECISIONS("rnorm4d", reciprocal_norm4), LIBRARY_FUNCTION("__frsqrt_rn", reciprocal_sqrt_float),
    BOTH_PRECISIONS("remquo", remainder_quotient), BOTH_PRECISIONS("sinpi", sin_pi), BOTH_PRECISIONS("cospi", cos_pi), BOTH_PRECISIONS("sincospi", sincos_pi),
    BOTH_PRECISIONS("erfcx", scaled_erfc), BOTH_PRECISIONS("erfinv", inverse_erf), BOTH_PRECISIONS("erfcinv", inverse_erfc),
    BOTH_PRECISIONS("normcdf", normal_cdf), BOTH_PRECISIONS("normcdfinv", inverse_normal_cdf),
    FAST(powf), FAST(sinf), FAST(cosf), FAST(tanf), FAST(sincosf),
    MODES(fadd), MODES(fsub), MODES(fmul), MODES(fdiv), MODES(frcp), MODES(fsqrt), MODES(fmaf), MODES(fmaf_ieee),
    MODES(dadd), MODES(dsub), MODES(dmul), MODES(ddiv), MODES(drcp), MODES(dsqrt), MODES(fma), MODES(double2float),
    MODES(int2float), MODES(uint2float), MODES(ll2float), MODES(ull2float), MODES(ll2double), MODES(ull2double),
    INTERNAL(half_to_float), INTERNAL(double_to_half), INTERNAL(float_to_half),
    INTERNAL(float_to_half_rz), INTERNAL(float_to_half_ru), INTERNAL(float_to_half_rd),
    LIBRARY_FUNCTION("__byte_perm", byte_permute),
    {0},
};
// clang-format on
