// What kernels use of <limits>, <utility>, <algorithm>, <functional> and <array>.
namespace std {

template <class T> struct numeric_limits {
    static_assert(is_integral<T>::value, "numeric_limits is for integers, float and double");
    static constexpr bool is_specialized = true, is_integer = true, is_exact = true, is_iec559 = false;
    static constexpr bool has_infinity = false, has_quiet_NaN = false, is_signed = T(-1) < T(0);
    static constexpr int radix = 2, digits = is_same<T, bool>::value ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr int digits10 = digits * 643 / 2136, max_digits10 = 0, min_exponent = 0, max_exponent = 0;
    static constexpr T max() { return T(~0ULL >> (64 - digits)); }
    static constexpr T min() { return is_signed ? T(~max()) : T(0); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
    static constexpr T denorm_min() { return 0; }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

#define FLOAT_LIMITS(T, prefix, decimal_digits) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_iec559 = true; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true, is_signed = true; \
        static constexpr int radix = 2, digits = prefix##_MANT_DIG, digits10 = prefix##_DIG, \
                             max_digits10 = decimal_digits; \
        static constexpr int min_exponent = prefix##_MIN_EXP, max_exponent = prefix##_MAX_EXP; \
        static constexpr int min_exponent10 = prefix##_MIN_10_EXP, max_exponent10 = prefix##_MAX_10_EXP; \
        static constexpr T max() { return prefix##_MAX; } \
        static constexpr T min() { return prefix##_MIN; } \
        static constexpr T lowest() { return -prefix##_MAX; } \
        static constexpr T epsilon() { return prefix##_EPSILON; } \
        static constexpr T infinity() { return INFINITY; } \
        static constexpr T quiet_NaN() { return NAN; } \
        static constexpr T denorm_min() { return prefix##_MIN * prefix##_EPSILON; } \
    };
FLOAT_LIMITS(float, FLT, 9)
FLOAT_LIMITS(double, DBL, 17)
#undef FLOAT_LIMITS

template <class T> constexpr remove_reference_t<T> &&move(T &&value) {
    return static_cast<remove_reference_t<T> &&>(value);
}
template <class T> constexpr T &&forward(remove_reference_t<T> &value) { return static_cast<T &&>(value); }
template <class T> constexpr void swap(T &a, T &b) {
    T kept = static_cast<T &&>(a);
    a = static_cast<T &&>(b);
    b = static_cast<T &&>(kept);
}

template <class T, size_t N> constexpr void swap(T (&a)[N], T (&b)[N]) {
    for (size_t i = 0; i < N; i++) swap(a[i], b[i]);
}

// Only the compiler makes one that is not empty.
template <class T> class initializer_list {
    const T *first;
    size_t count;
    constexpr initializer_list(const T *first, size_t count) : first(first), count(count) {}

public:
    typedef T value_type;
    constexpr initializer_list() : first(nullptr), count(0) {}
    constexpr size_t size() const { return count; }
    constexpr const T *begin() const { return first; }
    constexpr const T *end() const { return first + count; }
};

template <class T, T... values> struct integer_sequence {
    typedef T value_type;
    static constexpr size_t size() { return sizeof...(values); }
};
// A sequence is doubled, so a long one takes few instances.
template <class Half, bool is_odd> struct __kcc_doubled;
template <class T, T... values> struct __kcc_doubled<integer_sequence<T, values...>, false> {
    typedef integer_sequence<T, values..., (sizeof...(values) + values)...> type;
};
template <class T, T... values> struct __kcc_doubled<integer_sequence<T, values...>, true> {
    typedef integer_sequence<T, values..., (sizeof...(values) + values)..., 2 * sizeof...(values)> type;
};
template <class T, size_t N> struct __kcc_sequence : __kcc_doubled<typename __kcc_sequence<T, N / 2>::type, N % 2> {};
template <class T> struct __kcc_sequence<T, 0> { typedef integer_sequence<T> type; };
template <class T, T N> using make_integer_sequence = typename __kcc_sequence<T, N>::type;
template <size_t... values> using index_sequence = integer_sequence<size_t, values...>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... Types> using index_sequence_for = make_index_sequence<sizeof...(Types)>;

template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T, class Less> constexpr const T &min(const T &a, const T &b, Less less) { return less(b, a) ? b : a; }
template <class T, class Less> constexpr const T &max(const T &a, const T &b, Less less) { return less(a, b) ? b : a; }
template <class T> constexpr T min(initializer_list<T> values) {
    T least = *values.begin();
    for (const T &value : values) least = value < least ? value : least;
    return least;
}
template <class T> constexpr T max(initializer_list<T> values) {
    T most = *values.begin();
    for (const T &value : values) most = most < value ? value : most;
    return most;
}
template <class T> constexpr const T &clamp(const T &value, const T &low, const T &high) {
    return value < low ? low : high < value ? high : value;
}

template <class T, class U> struct pair {
    typedef T first_type;
    typedef U second_type;
    T first;
    U second;
    constexpr pair() : first(), second() {}
    constexpr pair(const T &first, const U &second) : first(first), second(second) {}
    template <class V, class W>
    constexpr pair(const pair<V, W> &other) : first(other.first), second(other.second) {}
    constexpr bool operator==(const pair &other) const {
        return first == other.first && second == other.second;
    }
    constexpr bool operator!=(const pair &other) const { return !(*this == other); }
    constexpr bool operator<(const pair &other) const {
        return first < other.first || (!(other.first < first) && second < other.second);
    }
};
template <class T, class U> constexpr pair<T, U> make_pair(T first, U second) { return {first, second}; }

template <class T, size_t N> struct array {
    typedef T value_type;
    T elements[N];
    constexpr size_t size() const { return N; }
    constexpr void fill(const T &value) {
        for (T &element : elements) element = value;
    }
#define ACCESS(qualifier) \
    constexpr qualifier T &operator[](size_t index) qualifier { return elements[index]; } \
    constexpr qualifier T &front() qualifier { return elements[0]; } \
    constexpr qualifier T &back() qualifier { return elements[N - 1]; } \
    constexpr qualifier T *data() qualifier { return elements; } \
    constexpr qualifier T *begin() qualifier { return elements; } \
    constexpr qualifier T *end() qualifier { return elements + N; }
    ACCESS() ACCESS(const)
#undef ACCESS
};

#define GET(qualifier) \
    template <size_t I, class T, size_t N> constexpr qualifier T &get(qualifier array<T, N> &whole) { return whole[I]; } \
    template <size_t I, class T, class U> constexpr auto &get(qualifier pair<T, U> &whole) { \
        if constexpr (I == 0) return whole.first; else return whole.second; \
    }
GET() GET(const)
#undef GET

template <class T, size_t N> constexpr size_t size(const T (&)[N]) { return N; }
template <class T> constexpr auto size(const T &container) -> decltype(container.size()) { return container.size(); }
template <class T, class U> constexpr T bit_cast(const U &value) { return __builtin_bit_cast(T, value); }
enum class byte : unsigned char {};

#define FUNCTOR(name, Result, symbol) \
    template <class T = void> struct name { \
        constexpr Result operator()(const T &a, const T &b) const { return a symbol b; } \
    }; \
    template <> struct name<void> { \
        template <class T, class U> constexpr auto operator()(const T &a, const U &b) const { \
            return a symbol b; \
        } \
    };
FUNCTOR(plus, T, +)
FUNCTOR(minus, T, -)
FUNCTOR(multiplies, T, *)
FUNCTOR(divides, T, /)
FUNCTOR(less, bool, <)
FUNCTOR(greater, bool, >)
FUNCTOR(less_equal, bool, <=)
FUNCTOR(greater_equal, bool, >=)
FUNCTOR(equal_to, bool, ==)
FUNCTOR(not_equal_to, bool, !=)
FUNCTOR(logical_and, bool, &&)
FUNCTOR(logical_or, bool, ||)
FUNCTOR(bit_and, T, &)
FUNCTOR(bit_or, T, |)
FUNCTOR(bit_xor, T, ^)
#undef FUNCTOR
} // namespace std

namespace cuda {
template <class T, class U> constexpr ::std::common_type_t<T, U> ceil_div(T a, U b) { return a / b + (a % b != 0); }

namespace std {
using namespace ::std;

// Unlike the host's, these know CUDA's 16-bit floats.
template <class T> struct numeric_limits : ::std::numeric_limits<T> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
#define HALF_LIMITS(T, bits, smallest, largest) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_exact = false; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true, is_signed = true; \
        static constexpr int radix = 2, digits = bits; \
        static constexpr T max() { return T(largest); } \
        static constexpr T min() { return T(smallest); } \
        static constexpr T lowest() { return T(-largest); } \
        static constexpr T epsilon() { return T(2.0 / (1 << bits)); } \
        static constexpr T infinity() { return T(INFINITY); } \
        static constexpr T quiet_NaN() { return __builtin_bit_cast(T, (unsigned short)(0x7FFF >> (bits - 2) << (bits - 2))); } \
        static constexpr T denorm_min() { return T(smallest * 2 / (1 << bits)); } \
    };
HALF_LIMITS(half, 11, 0x1p-14, 0x1.ffcp15)
HALF_LIMITS(bfloat16, 8, 0x1p-126, 0x1.fep127)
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
} // namespace cuda
