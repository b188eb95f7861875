// Constant evaluation, and the small library.
#include "show.h"
#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>

constexpr long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr int collatz(long n) {
    int steps = 0;
    for (;; steps++) {
        if (n == 1) break;
        switch (n % 2) { case 0: n /= 2; continue; default: n = 3 * n + 1; }
    }
    return steps;
}
constexpr int text_length(const char *text) { const char *end = text; while (*end) ++end; return end - text; }
struct Squares {
    int at[8];
    constexpr Squares() : at{} { for (int i = 0; i < 8; i++) at[i] = i * i; }
    constexpr int sum() const { int s = 0; for (int v : at) s += v; return s; }
};
constexpr Squares squares;
constexpr double root(double x) { double r = x; do r = (r + x / r) / 2; while (r * r - x > 1e-12); return r; }
constexpr double root2 = root(2);
constexpr int primes[] = {2, 3, 5, 7};
template <long N> struct Constant { static constexpr long value = N; };
enum Plain : unsigned char { plain };
struct Base {}; struct Derived : Base { int x; };
__device__ int tagged(std::true_type) { return 1; }
__device__ int tagged(std::false_type) { return 0; }
template <class T, std::enable_if_t<std::is_integral_v<T>> * = nullptr> __device__ int whole(T) { return 1; }
template <class T, std::enable_if_t<!std::is_integral_v<T>> * = nullptr> __device__ int whole(T) { return 0; }
template <class T, class = void> struct HasX : std::false_type {};
template <class T> struct HasX<T, std::void_t<decltype(std::declval<T>().x)>> : std::true_type {};

template <class T> __device__ void traits() {
    using namespace std;
    SHOW(is_void_v<T> + 2 * is_integral_v<T> + 4 * is_floating_point_v<T> + 8 * is_enum_v<T> + 16 * is_pointer_v<T> +
         32 * is_array_v<T> + 64 * is_class_v<T> + 128 * is_signed_v<T> + 256 * is_unsigned_v<T> + 512 * is_const_v<T> +
         1024 * is_reference_v<T> + 2048 * is_scalar_v<T> + 4096 * is_empty_v<T> + 8192 * is_convertible_v<T, int> +
         16384 * is_base_of_v<Base, T> + 32768 * is_same_v<decay_t<T>, int *> + 65536 * is_arithmetic_v<T>);
}
template <class T> __device__ void limits() {
    typedef std::numeric_limits<T> L;
    SHOW(L::min()); SHOW(L::max()); SHOW(L::lowest()); SHOW(L::epsilon()); SHOW(L::denorm_min());
    SHOW(L::digits * 1000 + L::digits10 * 10 + L::is_signed); SHOW(L::infinity() > L::max());
}

__global__ void test() {
    SHOW(Constant<factorial(15)>::value); SHOW(Constant<collatz(27)>::value); SHOW(Constant<text_length("kernel")>::value);
    SHOW(Constant<squares.sum() + squares.at[3]>::value); SHOW(root2); SHOW(Constant<primes[3]>::value);
    constexpr Squares local;
    constexpr auto cube = [](int x) { return x * x * x; };
    const int count = collatz(6);
    char sized[local.at[2] + count + cube(2) + std::max(3, 4)];
    static_assert(sizeof sized == 24, "all of it is constant");
    SHOW(collatz(count)); SHOW(local.at[count - 1]);
    traits<void>(); traits<bool>(); traits<const char>(); traits<unsigned long>(); traits<double>(); traits<Plain>();
    traits<int *>(); traits<int[2]>(); traits<int &>(); traits<Base>(); traits<const Derived>();
    limits<bool>(); limits<char>(); limits<unsigned short>(); limits<int>(); limits<unsigned long long>(); limits<float>(); limits<double>();
    SHOW(tagged(std::is_same<int, signed>())); SHOW(tagged(std::is_same<long, long long>{})); SHOW(whole(1) * 2 + whole(1.f));
    SHOW(HasX<Derived>::value * 2 + HasX<Base>::value); SHOW(sizeof(std::conditional_t<false, char, short>));
    SHOW(std::is_same_v<std::make_unsigned_t<long long>, unsigned long long>); SHOW(std::is_same_v<std::common_type_t<char, float, long>, float>);
    SHOW(std::is_same_v<std::underlying_type_t<Plain>, unsigned char>); SHOW(std::is_same_v<std::remove_cv_t<const volatile int>, int>);
    std::array<int, 3> a{{3, 1, 2}}, b = {4};
    std::swap(a, b);
    a.back() = std::clamp(9, 0, 5);
    for (int v : a) SHOW(v + b[0] + b.size());
    auto [first, second] = std::make_pair(1, 2.5f);
    std::pair<long, double> wide = std::make_pair(first, second);
    SHOW(std::plus<>()(wide.first, wide.second)); SHOW(std::greater<int>{}(1, 2)); SHOW(std::min<float>(first, second)); SHOW(std::move(first));
}
