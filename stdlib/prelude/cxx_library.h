// What kernels use of <limits>, <utility>, <algorithm>, <functional> and <array>. It is included in both std and
// cuda::std.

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

template <class T, class U = T> constexpr T exchange(T &object, U &&value) {
    T old = static_cast<T &&>(object);
    object = static_cast<U &&>(value);
    return old;
}

template <class T, size_t N> constexpr void swap(T (&a)[N], T (&b)[N]) {
    for (size_t i = 0; i < N; i++) swap(a[i], b[i]);
}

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
#define EXTREME(name) \
    template <class T, class... Less> constexpr T name(initializer_list<T> values, Less... less) { \
        T best = *values.begin(); \
        for (const T &value : values) best = std::name(best, value, less...); \
        return best; \
    }
EXTREME(min) EXTREME(max)
#undef EXTREME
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
    constexpr bool operator==(const array &other) const {
        for (size_t i = 0; i < N; i++)
            if (!(elements[i] == other[i])) return false;
        return true;
    }
    constexpr bool operator!=(const array &other) const { return !(*this == other); }
    constexpr bool operator<(const array &other) const {
        for (size_t i = 0; i < N; i++)
            if (elements[i] < other[i] || other[i] < elements[i]) return elements[i] < other[i];
        return false;
    }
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
template <class T, size_t N> constexpr T *begin(T (&elements)[N]) { return elements; }
template <class T, size_t N> constexpr T *end(T (&elements)[N]) { return elements + N; }
template <class T> constexpr auto begin(T &container) -> decltype(container.begin()) { return container.begin(); }
template <class T> constexpr auto end(T &container) -> decltype(container.end()) { return container.end(); }
template <class T, class U> constexpr T bit_cast(const U &value) { return __builtin_bit_cast(T, value); }

enum class byte : unsigned char {};
template <class T> constexpr T to_integer(byte value) { return T(value); }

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
