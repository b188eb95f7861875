// The part of C++'s library that kcc has.
#include "show.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

using namespace std;

struct Empty {};
struct Derived : Empty { int n; };
struct Copied { __device__ Copied(const Copied &) {} };
union Either { int n; };
enum class Small : short { one };

template <class T> __device__ long traits() {
    const bool all[] = {is_void_v<T>, is_integral_v<T>, is_floating_point_v<T>, is_arithmetic_v<T>, is_enum_v<T>,
                        is_pointer_v<T>, is_scalar_v<T>, is_array_v<T>, is_class_v<T>, is_union_v<T>, is_signed_v<T>,
                        is_unsigned_v<T>, is_empty_v<T>, is_trivially_copyable_v<T>, is_const_v<T>, is_volatile_v<T>,
                        is_reference_v<T>, is_lvalue_reference_v<T>, is_rvalue_reference_v<T>};
    long bits = 0;
    for (bool holds : all) bits = 2 * bits + holds;
    return bits;
}

template <class T> __device__ void limits() {
    using L = numeric_limits<T>;
    SHOW(L::min()); SHOW(L::max()); SHOW(L::lowest()); SHOW(L::epsilon()); SHOW(L::denorm_min());
    SHOW(L::digits); SHOW(L::digits10); SHOW(L::is_signed + 2 * L::is_integer + 4 * L::has_infinity);
}

#define SAME(...) SHOW(is_same_v<__VA_ARGS__>)

struct Listed { int count; __device__ Listed(std::initializer_list<int> items) : count(10 + items.size()) {} };
struct Grid { __device__ int operator[](std::pair<int, int> at) const { return at.first * 10 + at.second; } };
struct OnlyFromInt { __device__ explicit OnlyFromInt(int) {} };
struct Bare { int x; };

struct Triple {
    int made_by, total = 0;
    __device__ Triple(int, int) : made_by(1) {}
    __device__ Triple(std::initializer_list<float> parts) : made_by(2) { for (float part : parts) total += part; }
    __device__ Triple(const char *) : made_by(3) {}
};
template <class T> __device__ int list_size(std::initializer_list<T> list) { return list.size() * sizeof(T); }
__device__ int list_or_bare(std::initializer_list<long>) { return 1; }
__device__ int list_or_bare(Bare) { return 2; }
__device__ int rows_last(const std::initializer_list<std::initializer_list<int>> &rows) { return rows.end()[-1].begin()[0]; }
namespace std {
template <> struct is_floating_point<Bare> : true_type {};
template <> struct common_type<Bare, int> { using type = double; };
template <> struct numeric_limits<Bare> { static __device__ Bare max() { return {99}; } };
}

template <class T, enable_if_t<sizeof(T) == 4, int> = 0> __device__ int declared_first(T);
template <class T, enable_if_t<sizeof(T) == 4, int>> __device__ int declared_first(T) { return 1; }
template <class T> struct ByResult {
    template <class U> __device__ enable_if_t<sizeof(U) == 4, int> which(U);
    template <class U> __device__ enable_if_t<sizeof(U) != 4, int> which(U);
};
template <class T> template <class U> __device__ enable_if_t<sizeof(U) == 4, int> ByResult<T>::which(U) { return 1; }
template <class T> template <class U> __device__ enable_if_t<sizeof(U) != 4, int> ByResult<T>::which(U) { return 2; }
struct Traced {
    int how = 0;
    Traced() = default;
    __device__ Traced(const Traced &) : how(1) {}
    __device__ Traced(Traced &&) : how(2) {}
};
struct OnlyCopies { Traced part; OnlyCopies() = default; OnlyCopies(const OnlyCopies &) = default; };

// A `<` among a template's arguments may compare.
template <int N, class = void> struct Few { static constexpr int value = 0; };
template <int N> struct Few<N, std::enable_if_t<N<4>> { static constexpr int value = 1; };
template <class T, class = std::enable_if_t<T::value<1>> __device__ int is_many(T, int) { return 1; }
template <class T> __device__ int is_many(T, long) { return 0; }
template <class T> struct Braced : std::bool_constant<std::is_class<T>{}> {};
template <class T> struct HasValue {
    template <class U> static auto ask(int) -> decltype(U::value, std::true_type());
    template <class> static std::false_type ask(...);
    static constexpr bool value = decltype(ask<T>(0))::value;
};
class Locked { __device__ Locked() {} __device__ Locked(int) {} public: __device__ Locked(int, int) {} };
class Hiding : Bare {};
struct Guarded { protected: __device__ Guarded() {} };
struct Heir : Guarded { __device__ Heir(int) {} Heir() = default; };

__global__ void test() {
    SHOW(traits<void>()); SHOW(traits<bool>()); SHOW(traits<const char>()); SHOW(traits<volatile unsigned>());
    SHOW(traits<double>()); SHOW(traits<int *const>()); SHOW(traits<const int[2]>()); SHOW(traits<int &>());
    SHOW(traits<Empty &&>()); SHOW(traits<Empty>()); SHOW(traits<Derived>()); SHOW(traits<Copied>());
    SHOW(traits<Either>()); SHOW(traits<Small>()); SHOW(traits<nullptr_t>());
    limits<bool>(), limits<signed char>(), limits<unsigned short>(), limits<int>(), limits<unsigned long>();
    limits<float>(), limits<double>();
    SHOW(numeric_limits<float>::min_exponent10); SHOW(numeric_limits<double>::max_exponent10);
    SAME(decay_t<const int (&)[2]>, const int *); SAME(remove_cv_t<const volatile int>, int);
    SAME(remove_pointer_t<int *const>, int); SAME(remove_extent_t<int[2][3]>, int[3]); SAME(add_pointer_t<int &>, int *);
    SAME(add_const_t<int &>, int &); SAME(add_volatile_t<int>, int); SAME(add_rvalue_reference_t<int &>, int &);
    SAME(add_lvalue_reference_t<int &&>, int &); SAME(make_unsigned_t<const long long>, const unsigned long long);
    SAME(make_signed_t<char>, char); SAME(underlying_type_t<Small>, short); SAME(common_type_t<char, float, long>, float);
    SAME(conditional_t<negation_v<true_type>, int, enable_if_t<true>>, void_t<int>); SAME(decltype(declval<int>()), int);
    SHOW(is_base_of_v<Empty, Derived>); SHOW(is_base_of_v<Derived, Empty>); SHOW(is_convertible_v<Small, int>);
    SHOW(is_convertible_v<Derived *, const Empty *>); SHOW(alignment_of<double>::value + integral_constant<int, 3>());
    SHOW(sizeof(aligned_storage_t<5, 4>)); SHOW(alignof(aligned_storage_t<40>));
    array<int, 3> values = {3, 1, 2};
    swap(values.front(), values.back());
    auto [low, high] = make_pair(std::min(values[0], values[1]), std::max(values[1], values[2]));
    SHOW(low); SHOW(high); SHOW(std::clamp(7, low, high)); SHOW(values.size()); SHOW(pair<int, float>(1, 2) < pair<int, float>(1, 3));
    SHOW(plus<>()(1, 0.5)); SHOW(minus<int>()(1, 3)); SHOW(multiplies<float>()(2, 3)); SHOW(divides<int>()(7, 2));
    SHOW(less_equal<>()(1, 1) + 2 * greater_equal<>()(1, 2) + 4 * not_equal_to<>()(1, 2) + 8 * logical_and<>()(1, 0));
    SHOW(logical_or<int>()(0, 2) + bit_and<int>()(6, 12) * bit_or<int>()(6, 12) * bit_xor<int>()(6, 12));
    SAME(invoke_result_t<plus<>, int, long>, long); SAME(result_of_t<plus<>(float, char)>, float); SHOW(is_fundamental_v<void>);
    SHOW(equal_to<int>()(1, 1) + less<int>()(1, 2) + greater<int>()(1, 2));
    SHOW(std::is_constructible_v<OnlyFromInt, char>); SHOW(std::is_default_constructible_v<OnlyFromInt>);
    SHOW(std::is_constructible_v<int *, long>); SHOW(std::is_constructible_v<float, int>); SHOW(std::is_constructible_v<Bare, int>);
    SHOW(std::is_trivial_v<Bare>); SHOW(std::is_trivial_v<OnlyFromInt>); SHOW(std::is_trivially_default_constructible_v<Bare[2]>);
    SHOW(std::max({1, 5, 3})); SHOW(std::min({2.5, 1.5})); SHOW(std::size("abc")); SHOW((int)std::byte{7});
    auto [left_one, right_one] = std::array<int, 2>{8, 9};
    SHOW(left_one * 10 + right_one); SHOW(std::size(std::array<char, 5>{}));
    Triple braced{3, 4}, parenthesized(3, 4), assigned = {1, 2, 3}, worded{"a"}, copied{braced};
    SHOW(braced.made_by * 100 + braced.total); SHOW(parenthesized.made_by); SHOW(assigned.total); SHOW(worded.made_by); SHOW(copied.total);
    SHOW(list_size({1.0, 2.0, 3.0})); SHOW(list_size<char>({})); SHOW(list_or_bare({1})); SHOW(rows_last({{1, 2}, {3}}));
    SHOW(std::is_floating_point<Bare>::value); SHOW(std::numeric_limits<Bare>::max().x);
    SHOW(sizeof(std::common_type_t<Bare, int>)); SHOW(std::is_constructible_v<Locked, int>); SHOW(std::is_constructible_v<Locked, int, int>);
    SHOW(std::is_default_constructible_v<Locked>); SHOW(std::is_default_constructible_v<Heir>);
    SHOW(std::is_convertible_v<Hiding *, Bare *>); SHOW(std::is_base_of_v<Bare, Hiding>); SHOW(std::is_base_of_v<Bare, int &>);
    SHOW(Few<1>::value); SHOW(Few<4>::value); SHOW(is_many(Few<1>(), 0)); SHOW(is_many(Few<4>(), 0));
    SHOW(Braced<Bare>::value); SHOW(HasValue<Few<1>>::value); SHOW(HasValue<Bare>::value);
    int these[2] = {1, 2}, those[2] = {3, 4};
    std::swap(these, those);
    SHOW(these[1]); SHOW(std::max(1, 2, std::greater<>())); SHOW(std::get<1>(std::make_pair(1, 2.5)));
    SHOW(declared_first(1)); SHOW(ByResult<int>().which(1) * 10 + ByResult<int>().which(1.0));
    OnlyCopies original, moved_to = std::move(original);
    SHOW(moved_to.part.how);
    SHOW(std::is_arithmetic_v<Bare>); SHOW(std::is_scalar_v<Bare>); SHOW(std::is_fundamental_v<Bare>);
    Listed none{};
    SHOW(none.count); SHOW(Grid()[{3, 4}]); SHOW(sizeof(std::common_type_t<const Bare &, int>));
    SHOW(std::exchange(*std::begin(these), 9)); SHOW(std::end(these) - std::begin(these)); SHOW(std::end(values) - std::begin(values));
    SHOW(std::min({1, 5, 3}, std::greater<>())); SHOW(std::to_integer<int>(std::byte{7}));
    SHOW(values == values); SHOW(values != std::array<int, 3>{}); SHOW(values < std::array<int, 3>{2, 1, 4});
}
