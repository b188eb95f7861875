#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum Side { LEFT, RIGHT };
class Span { public: int low, high; };

inline __host__ __device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
inline __host__ __device__ float2 operator*(float scale, const float2 &a) { return float2{scale * a.x, scale * a.y}; }
inline __host__ __device__ float2 operator-(const float2 &a) { return -1 * a; }
inline __host__ __device__ void operator+=(float2 &a, float2 b) { a = a + b; }
__device__ bool operator<(Span a, Span b) { return a.high < b.low; }
__device__ Side operator!(Side side) { return side == LEFT ? RIGHT : LEFT; }
__device__ int operator+(Side a, Side b) { return 100; }

// run: overloaded --threads 1 --block 1 x=2
__global__ void overloaded(float x) {
    float2 a = make_float2(x, 1), b = -a + 3 * a;
    b += a;
    Span first = {0, 1}, second;
    second = {2, 3};
    printf("%g %g %d %d\n", b.x, b.y, first < second, second < first); // expect: 6 3 1 0
    Side side = RIGHT;
    printf("%d %d %d\n", !side, side + side, side * 3); // expect: 0 100 3
    half2 pair(x, 0.5f), square = pair * pair - pair;
    square /= -pair;
    printf("%g %g\n", (float)square.x, (float)square.y); // expect: -1 0.5
}

// run: constructed --threads 1 --block 1 n=7
__global__ void constructed(int n) {
    dim3 size(n, 2), copy(blockDim), line = dim3(n);
    int twice(2 * n), none = int(), list[2]{n, 1};
    float2 zero = float2();
    printf("%u %u %u %u %u\n", size.x, size.y, size.z, copy.z, line.y);  // expect: 7 2 1 1 1
    printf("%d %d %d %g %d\n", twice, none, list[0], zero.y, n != NULL); // expect: 14 0 7 0 1
}

__device__ Span &operator+=(Span &span, int n) { span.high += n; } // warning: 'operator+=' can reach its end

// run: unreturned --threads 1 --block 1
__global__ void unreturned() {
    Span span = {0, 1};
    span += 1, (void)(span += 1);
    printf("%d\n", span.high); // expect: 3
}

__device__ int width(half) { return 2; }
__device__ int width(float) { return 4; }

// run: constructions_come_last --threads 1 --block 1 n=7
__global__ void constructions_come_last(unsigned n) {
    printf("%d %d %d %d\n", width(1.0), width(n), width(half(1)), __hadd(n, n + 2)); // expect: 4 4 2 8
    printf("%g\n", (float)__hadd(half(n), half(0.5f))); // expect: 7.5
}

// run: pairs_step --threads 1 --block 1 n=7
__global__ void pairs_step(int n) {
    half2 pairs[2] = {half2(n, 2), half2(0, 0)}, *next = pairs, before = (*next++)++;
    __nv_bfloat162 brain(CUDART_ONE_BF16, CUDART_MAX_NORMAL_BF16), after = --brain;
    printf("%g %g %g %g\n", (float)before.x, (float)pairs[0].x, (float)pairs[0].y, (float)next->x); // expect: 7 8 3 0
    printf("%g %g %g\n", (float)after.x, (float)brain.y, (float)CUDART_MAX_NORMAL_FP16); // expect: 0 3.38953e+38 65504
}
