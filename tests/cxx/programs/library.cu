// The part of C++'s library that kcc has.
#include "show.h"

#include <algorithm>
#include <array>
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
}
