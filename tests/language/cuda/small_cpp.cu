#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <vector>

namespace cg = cooperative_groups;

struct Pair { int a, b; };
constexpr int SIZE = 2 * 2;
__constant__ float table[SIZE] = {1, 2, 3, 4};
__device__ int total;

__device__ void order(int &low, int &high) {
    if (low > high) { int kept = low; low = high; high = kept; }
}
__device__ int &second(Pair &pair) { return pair.b; }
__device__ float twice(const float &x, float extra = 0.5f) { return 2 * x + extra; }
__device__ int which(int) { return 1; }
__device__ int which(float) { return 2; }
__device__ int which(const Pair *) { return 3; }
__device__ float2 min(float2 a, float2 b) { return make_float2(min(a.x, b.x), fminf(a.y, b.y)); }

// run: references --threads 1 --block 1 n=9
extern "C" __global__ void references(int n) {
    Pair pair = {n, 2};
    order(pair.a, pair.b);
    second(pair)++;
    int &alias = pair.a;
    alias *= 3;
    constexpr int sizes[] = {1, 2};
    int picked[sizes[1]] = {}, other;
    (n > 0 ? other : picked[1]) = 4;
    printf("%d %d\n", other, picked[1]); // expect: 4 0
    auto copy = pair;
    printf("%d %d %g %g\n", copy.a, copy.b, twice(n), twice(table[1], 1)); // expect: 6 10 18.5 5
}

// run: overloads --threads 1 --block 1 x=-2.25
__global__ void overloads(float x) {
    Pair pair{1, 2};
    printf("%d %d %d %d\n", which('a'), which(x), which(&pair), int(x));               // expect: 1 2 3 -2
    printf("%d %d %g\n", (int)sizeof(sqrt(x)), (int)sizeof(sqrt(1)), abs(x));          // expect: 4 8 2.25
    printf("%g %g\n", min(make_float2(1, 5), make_float2(x, 7)).x, static_cast<double>(min(x, 0.0f))); // expect: -2.25 -2.25
    printf("%g %x\n", __half2float(__hmul(__float2half(x), __float2half(2))), __float_as_uint(x)); // expect: -4.5 c0100000
}

__host__ __device__ constexpr int ceiling(int a, int b) { return (a + b - 1) / b; }
__host__ __device__ constexpr int blocks(int n) { return n > 0 ? ceiling(n, 32) : 1; }
__device__ float clamp(float low, float high, float x) { return fminf(fmaxf(x, low), high); }

// run: extras --threads 1 --block 1 x=1.5
__global__ void extras(float x) {
    int counts[blocks(70)] = {};
    half2 a = __floats2half2_rn(x, 2), b = -a * a;
    b += a;
    unsigned bits;
    memcpy(&bits, &x, sizeof bits);
    asm volatile("" ::: "memory");
    printf("%d %g %g\n", (int)sizeof counts, __low2float(b), __high2float(b)); // expect: 12 -0.75 -2
    printf("%x %g\n", bits, clamp(2, 3, x));                                   // expect: 3fc00000 2
}

// run: groups --threads 64 --block 64 out=[0]
// expect: out = [2016]
__global__ void __launch_bounds__(64) groups(int *__restrict__ out) {
    __shared__ int sums[2];
    cg::thread_block block = cg::this_thread_block();
    int value = block.thread_rank();
#pragma unroll
    for (int distance = 16; distance > 0; distance >>= 1) value += __shfl_down_sync(0xffffffff, value, distance);
    if (threadIdx.x % warpSize == 0) sums[threadIdx.x / 32] = value;
    block.sync();
    if (threadIdx.x == 0) *out = atomicAdd(&total, 1) + sums[0] + sums[1];
}

int main() {
    std::vector<int> host(1);
    groups<<<1, 64>>>(host.data());
}
