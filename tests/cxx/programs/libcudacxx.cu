// libcu++ and the 16-bit floats, as nvcc has them.
#include "show.h"

#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/std/bit>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>

struct Fixed { int x; };
template <> struct std::is_empty<Fixed> : std::true_type {};
template <> struct cuda::std::is_floating_point<Fixed> : cuda::std::true_type {};

struct Tagged { half value; char tag; };
struct Flagged : Tagged { char flag; };
struct Pairs { half2 values[2]; };
__host__ __device__ int widen(float) { return 1; }
__host__ __device__ int widen(nv_bfloat16) { return 2; }

template <class T> __host__ __device__ void limits() {
    using L = cuda::std::numeric_limits<T>;
    SHOW(L::digits10); SHOW(L::max_digits10); SHOW(L::min_exponent); SHOW(L::max_exponent);
    SHOW(L::min_exponent10); SHOW(L::max_exponent10); SHOW(L::is_iec559);
}

template <class T> __host__ __device__ void bits(T x) {
    using namespace cuda::std;
    SHOW(popcount(x)); SHOW(bit_width(x)); SHOW(countl_zero(x)); SHOW(countr_zero(x));
    SHOW(has_single_bit(x)); SHOW(bit_floor(x)); SHOW(bit_ceil(x));
}

#ifdef ON_HOST
int main() {
#else
__global__ void test() {
#endif
    SHOW(std::is_empty_v<Fixed>); SHOW(cuda::std::is_empty<Fixed>::value);
    SHOW(std::is_floating_point_v<Fixed>); SHOW(cuda::std::is_floating_point<Fixed>::value);
    SHOW(std::is_same_v<std::true_type, cuda::std::true_type>);
    SHOW(std::is_trivially_copyable_v<half2>); SHOW(std::is_trivial_v<nv_bfloat162>); SHOW(std::is_trivially_copyable_v<Pairs>);
    SHOW(std::is_trivial_v<Tagged>); SHOW(std::is_trivially_default_constructible_v<half2>); SHOW(std::is_trivial_v<__half_raw>);
    SHOW(std::is_convertible_v<half, nv_bfloat16>); SHOW(std::is_constructible_v<half, nv_bfloat16>); SHOW(widen(half(1.f)));
    SHOW(sizeof(Flagged)); SHOW((float)half(__half_raw{.x = 0x4200}));
    limits<half>(); limits<nv_bfloat16>();
    bits(0u); bits(1u); bits((unsigned char)40); bits(1ull << 40);
    SHOW(cuda::ceil_div(7, 2)); SHOW(cuda::round_up(7, 4L)); SHOW(cuda::round_down(7u, 4));
    SHOW(cuda::maximum<>()(1, 2.5)); SHOW(cuda::minimum<int>()(4, 3));
}
