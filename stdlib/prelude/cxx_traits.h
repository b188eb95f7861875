// <type_traits>. It is included in both std and cuda::std.

typedef decltype(nullptr) nullptr_t;

template <class T, T v> struct integral_constant {
    typedef T value_type;
    typedef integral_constant type;
    static constexpr T value = v;
    constexpr operator T() const { return v; }
    constexpr T operator()() const { return v; }
};
template <bool v> using bool_constant = integral_constant<bool, v>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <class...> using void_t = void;
template <class T> __device__ T &&declval();

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;
template <bool, class T, class F> struct conditional { typedef F type; };
template <class T, class F> struct conditional<true, T, F> { typedef T type; };
template <bool holds, class T, class F> using conditional_t = typename conditional<holds, T, F>::type;

#define TRANSFORM(name, ...) \
    template <class T> struct name { typedef __VA_ARGS__ type; }; \
    template <class T> using name##_t = typename name<T>::type;
#define CASE(name, pattern, result) \
    template <class T> struct name<pattern> { typedef result type; };
TRANSFORM(remove_const, T)
CASE(remove_const, const T, T)
TRANSFORM(remove_volatile, T)
CASE(remove_volatile, volatile T, T)
TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<T>>)
TRANSFORM(remove_reference, T)
CASE(remove_reference, T &, T)
CASE(remove_reference, T &&, T)
TRANSFORM(remove_pointer, T)
CASE(remove_pointer, T *, T)
CASE(remove_pointer, T *const, T)
TRANSFORM(remove_extent, T)
CASE(remove_extent, T[], T)
template <class T, size_t N> struct remove_extent<T[N]> { typedef T type; };
TRANSFORM(add_const, const T)
TRANSFORM(add_volatile, volatile T)
TRANSFORM(add_pointer, remove_reference_t<T> *)
TRANSFORM(add_lvalue_reference, T &)
TRANSFORM(add_rvalue_reference, T &&)

#define TEST(name, ...) \
    template <class T> struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class T> constexpr bool name##_v = name<T>::value;
#define TEST2(name, ...) \
    template <class T, class U> struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class T, class U> constexpr bool name##_v = name<T, U>::value;
#define HOLDS(name, pattern) \
    template <class T> struct name<pattern> : true_type {};
TEST2(is_same, false)
template <class T> struct is_same<T, T> : true_type {};
TEST(is_const, false)
HOLDS(is_const, const T)
TEST(is_volatile, false)
HOLDS(is_volatile, volatile T)
TEST(is_lvalue_reference, false)
HOLDS(is_lvalue_reference, T &)
TEST(is_rvalue_reference, false)
HOLDS(is_rvalue_reference, T &&)
TEST(is_reference, is_lvalue_reference<T>::value || is_rvalue_reference<T>::value)

// The bits are those of intrinsic_type_traits.
#define TRAITS(mask) (!is_reference<T>::value && __builtin_type_traits((remove_reference_t<T> *)0) & (mask))
TEST(is_void, TRAITS(1))
TEST(is_integral, TRAITS(2))
TEST(is_floating_point, TRAITS(4))
// These follow the specializations that users give their own numbers.
TEST(is_arithmetic, is_integral<T>::value || is_floating_point<T>::value)
TEST(is_enum, TRAITS(8))
TEST(is_pointer, TRAITS(16))
TEST(is_scalar, is_arithmetic<T>::value || TRAITS(8 | 16) || is_same<remove_cv_t<T>, nullptr_t>::value)
TEST(is_fundamental, is_arithmetic<T>::value || TRAITS(1) || is_same<remove_cv_t<T>, nullptr_t>::value)
TEST(is_array, TRAITS(32))
TEST(is_class, TRAITS(64))
TEST(is_union, TRAITS(128))
template <class T, bool = is_arithmetic<T>::value> struct __kcc_has_sign : false_type {};
template <class T> struct __kcc_has_sign<T, true> : bool_constant<(T(-1) < T(0))> {};
TEST(is_signed, __kcc_has_sign<T>::value)
TEST(is_unsigned, is_arithmetic<T>::value && !is_signed<T>::value)
TEST(is_empty, TRAITS(256))
TEST(is_trivially_copyable, TRAITS(512))
TEST(is_trivial, TRAITS(512) && TRAITS(1024))

template <size_t size>
using __kcc_signed =
    conditional_t<size == 1, signed char, conditional_t<size == 2, short, conditional_t<size == 4, int, long>>>;
template <size_t size>
using __kcc_unsigned = conditional_t<
    size == 1, unsigned char,
    conditional_t<size == 2, unsigned short, conditional_t<size == 4, unsigned, unsigned long>>>;
#define IS_LONG_LONG \
    (is_same<remove_cv_t<T>, long long>::value || is_same<remove_cv_t<T>, unsigned long long>::value)
TRANSFORM(make_signed, conditional_t<IS_LONG_LONG, long long, __kcc_signed<sizeof(T)>>)
TRANSFORM(make_unsigned, conditional_t<IS_LONG_LONG, unsigned long long, __kcc_unsigned<sizeof(T)>>)
CASE(make_signed, const T, const make_signed_t<T>)
CASE(make_unsigned, const T, const make_unsigned_t<T>)
TRANSFORM(underlying_type, __typeof__(__builtin_underlying_value(T())))
TRANSFORM(decay, conditional_t<is_array<remove_reference_t<T>>::value,
                               remove_extent_t<remove_reference_t<T>> *, remove_cv_t<remove_reference_t<T>>>)

template <class T, class... Rest> struct common_type { typedef decay_t<T> type; };
template <class T, class U, class = void> struct __kcc_chosen {};
template <class T, class U> struct __kcc_chosen<T, U, void_t<decltype(false ? declval<T>() : declval<U>())>> {
    typedef decay_t<decltype(false ? declval<T>() : declval<U>())> type;
};
// A specialization is for two decayed types, so every other question leads to those.
template <class T, class U>
struct common_type<T, U> : conditional_t<is_same<T, decay_t<T>>::value && is_same<U, decay_t<U>>::value,
                                         __kcc_chosen<T, U>, common_type<decay_t<T>, decay_t<U>>> {};
template <class T, class U, class V, class... Rest>
struct common_type<T, U, V, Rest...> : common_type<typename common_type<T, U>::type, V, Rest...> {};
template <class... Types> using common_type_t = typename common_type<Types...>::type;

// Each stops at the first test that settles it.
#define JUNCTION(name, neutral) \
    template <class... Tests> struct name : bool_constant<neutral> {}; \
    template <class T> struct name<T> : T {}; \
    template <class T, class U, class... Rest> \
    struct name<T, U, Rest...> : conditional_t<bool(T::value) == neutral, name<U, Rest...>, T> {}; \
    template <class... Tests> constexpr bool name##_v = name<Tests...>::value;
JUNCTION(conjunction, true)
JUNCTION(disjunction, false)
#undef JUNCTION

template <class T> __device__ void __kcc_take(T);
template <class T, class U, class = void>
struct __kcc_converts : bool_constant<is_void<T>::value && is_void<U>::value> {};
template <class T, class U> struct __kcc_converts<T, U, decltype(__kcc_take<U>(declval<T>()))> : true_type {};
TEST2(is_convertible, __kcc_converts<T, U>::value)
// A base that is not public wins among the overloads too, and then the call is not valid.
template <class T> __device__ true_type __kcc_as_base(const volatile T *);
template <class T> __device__ false_type __kcc_as_base(const volatile void *);
template <class T, class U, class = void> struct __kcc_derives : bool_constant<is_class<U>::value> {};
template <class T, class U>
struct __kcc_derives<T, U, void_t<decltype(__kcc_as_base<T>((U *)0))>> : decltype(__kcc_as_base<T>((U *)0)) {};
TEST2(is_base_of, is_class<T>::value && __kcc_derives<T, U>::value)
template <class, class T, class... A> struct __kcc_casts : false_type {};
template <class T, class... A> struct __kcc_casts<void_t<decltype(T(declval<A>()...))>, T, A...> : true_type {};
// Among numbers and pointers a cast does more than an initializer may.
template <class T, class... A>
struct is_constructible
    : bool_constant<__kcc_casts<void, T, A...>::value && !is_void<T>::value &&
                    ((is_class<T>::value || is_convertible<A, T>::value ||
                      (!is_reference<T>::value && is_class<remove_reference_t<A>>::value)) && ...)> {};
template <class T, class... A> constexpr bool is_constructible_v = is_constructible<T, A...>::value;
TEST(is_default_constructible, is_constructible<T>::value)
TEST(is_copy_constructible, is_constructible<T, const T &>::value)
TEST(is_move_constructible, is_constructible<T, T &&>::value)
TEST(is_trivially_default_constructible, is_constructible<T>::value && TRAITS(1024))
template <class, class F, class... A> struct __kcc_result {};
template <class F, class... A> struct __kcc_result<void_t<decltype(declval<F>()(declval<A>()...))>, F, A...> {
    typedef decltype(declval<F>()(declval<A>()...)) type;
};
template <class F, class... A> struct invoke_result : __kcc_result<void, F, A...> {};
template <class F, class... A> using invoke_result_t = typename invoke_result<F, A...>::type;
template <class Call, class = void> struct __kcc_has_type : false_type {};
template <class Call> struct __kcc_has_type<Call, void_t<typename Call::type>> : true_type {};
template <class F, class... A> struct is_invocable : __kcc_has_type<invoke_result<F, A...>> {};
template <class F, class... A> constexpr bool is_invocable_v = is_invocable<F, A...>::value;
template <class Call> struct result_of;
template <class F, class... A> struct result_of<F(A...)> : invoke_result<F, A...> {};
template <class Call> using result_of_t = typename result_of<Call>::type;
TEST(negation, !T::value)
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <size_t size, size_t alignment = 16> struct aligned_storage {
    struct alignas(alignment) type { unsigned char bytes[size]; };
};
template <size_t size, size_t alignment = 16> using aligned_storage_t = typename aligned_storage<size, alignment>::type;

#undef IS_LONG_LONG
#undef TRAITS
#undef HOLDS
#undef TEST2
#undef TEST
#undef CASE
#undef TRANSFORM
