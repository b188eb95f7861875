// libcu++. Its std is a second copy of C++'s library, with types and specializations of its own.
namespace cuda {
namespace std {
using ::std::initializer_list;

#include "cxx_traits.h"

#include "cxx_library.h"

#define BITS(name, ...) template <class T> constexpr auto name(T x) { return __VA_ARGS__; }
BITS(popcount, __builtin_popcountll(x))
BITS(bit_width, x ? 64 - __builtin_clzll(x) : 0)
BITS(countl_zero, numeric_limits<T>::digits - bit_width(x))
BITS(countr_zero, x ? __builtin_ctzll(x) : numeric_limits<T>::digits)
BITS(has_single_bit, popcount(x) == 1)
BITS(bit_floor, T(x ? 1ULL << (bit_width(x) - 1) : 0))
BITS(bit_ceil, T(x ? 1ULL << bit_width(x - 1ULL) : 1))
#undef BITS

// Unlike the host's, it knows CUDA's 16-bit floats.
#define HALF_LIMITS(T, bits, range, smallest, largest) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_iec559 = true; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true, is_signed = true; \
        static constexpr int radix = 2, digits = bits, digits10 = (bits - 1) * 3 / 10, max_digits10 = 2 + bits * 3 / 10; \
        static constexpr int min_exponent = 3 - range, max_exponent = range; \
        static constexpr int min_exponent10 = (2 - range) * 3 / 10, max_exponent10 = range * 3 / 10; \
        static constexpr T max() { return T(largest); } \
        static constexpr T min() { return T(smallest); } \
        static constexpr T lowest() { return T(-largest); } \
        static constexpr T epsilon() { return T(2.0 / (1 << bits)); } \
        static constexpr T infinity() { return T(INFINITY); } \
        static constexpr T quiet_NaN() { return __builtin_bit_cast(T, (unsigned short)(0x7FFF >> (bits - 2) << (bits - 2))); } \
        static constexpr T denorm_min() { return T(smallest * 2 / (1 << bits)); } \
    };
HALF_LIMITS(half, 11, 16, 0x1p-14, 0x1.ffcp15)
HALF_LIMITS(bfloat16, 8, 128, 0x1p-126, 0x1.fep127)
#undef HALF_LIMITS

#define OVERLOAD1(T, name) __device__ inline T name(T x) { return ::name((float)x); }
#define OVERLOAD2(T, name) __device__ inline T name(T x, T y) { return ::name((float)x, (float)y); }
#define MATH(count, name) using ::std::name; OVERLOAD##count(half, name) OVERLOAD##count(bfloat16, name)
MATH(1, abs) MATH(1, fabs) MATH(1, sqrt) MATH(1, cbrt) MATH(1, erf) MATH(1, erfc) MATH(1, lgamma) MATH(1, tgamma)
MATH(1, exp) MATH(1, exp2) MATH(1, expm1) MATH(1, log) MATH(1, log2) MATH(1, log10) MATH(1, log1p)
MATH(1, sin) MATH(1, cos) MATH(1, tan) MATH(1, asin) MATH(1, acos) MATH(1, atan)
MATH(1, sinh) MATH(1, cosh) MATH(1, tanh) MATH(1, asinh) MATH(1, acosh) MATH(1, atanh)
MATH(1, ceil) MATH(1, floor) MATH(1, trunc) MATH(1, round) MATH(1, rint) MATH(1, nearbyint)
MATH(2, fmax) MATH(2, fmin) MATH(2, pow) MATH(2, hypot) MATH(2, atan2) MATH(2, fmod) MATH(2, copysign)
#undef MATH
#undef OVERLOAD2
#undef OVERLOAD1
} // namespace std

#define EXTREME(name, chosen) \
    template <class T = void> struct name { \
        constexpr T operator()(const T &a, const T &b) const { return chosen; } \
    }; \
    template <> struct name<void> { \
        template <class T, class U> constexpr std::common_type_t<T, U> operator()(const T &a, const U &b) const { return chosen; } \
    };
EXTREME(maximum, a < b ? b : a)
EXTREME(minimum, a < b ? a : b)
#undef EXTREME

#include "cuda_atomic_ref.h"
} // namespace cuda
