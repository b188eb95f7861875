// <cuda/cmath>. Many programs have functions of these names, so no other part of libcu++ declares them.
namespace cuda {
template <class T, class U> constexpr std::common_type_t<T, U> ceil_div(T a, U b) { return a / b + (a % b != 0); }
template <class T, class U> constexpr std::common_type_t<T, U> round_up(T a, U b) { return ::cuda::ceil_div(a, b) * b; }
template <class T, class U> constexpr std::common_type_t<T, U> round_down(T a, U b) { return a / b * b; }
}
