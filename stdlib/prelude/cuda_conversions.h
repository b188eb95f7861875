// CUDA's conversions between floats, doubles and integers. Those with a directed rounding to a float are builtins.

#define BITS(name, To, From) \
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

#define CONVERT(Real, name, Integer) \
    INLINE Integer __##Real##2##name##_rz(Real x) { return (Integer)x; } \
    INLINE Integer __##Real##2##name##_rn(Real x) { return (Integer)rint(x); } \
    INLINE Integer __##Real##2##name##_ru(Real x) { return (Integer)ceil(x); } \
    INLINE Integer __##Real##2##name##_rd(Real x) { return (Integer)floor(x); } \
    INLINE Real __##name##2##Real##_rn(Integer x) { return (Real)x; }
CONVERT(float, int, int)                CONVERT(double, int, int)
CONVERT(float, uint, unsigned)          CONVERT(double, uint, unsigned)
CONVERT(float, ll, long long)           CONVERT(double, ll, long long)
CONVERT(float, ull, unsigned long long) CONVERT(double, ull, unsigned long long)
#undef CONVERT

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
