// The user's overloads compete with just those that CUDA declares.
template <class T> __device__ T abs(T) { return 77; }
template <class A, class B> __device__ A min(A, B) { return 77; }
template <class T> __device__ T sqrtf(T) { return 77; }
template <class T> __device__ T atomicMax(T *, T) { return 77; }
template <class T> __device__ T pow(T, int) { return 77; }
template <class T> __device__ T rsqrt(T) { return 77; }
__device__ int floor(int) { return 77; }
__device__ double atomicExch(double *, double) { return 77; }
__device__ float square(float x) { return x * x; }
__device__ long double square(long double x) { return x * x; }

// run: numbers --grid 1 --block 1
__global__ void numbers() {
    printf("%d %u %d\n", abs(-1), abs(1u), (int)abs((short)-1));                    // expect: 1 77 77
    printf("%d %d %g %d\n", min(1, 2), min(1, 2u), min(1.f, 2.), (int)min(1L, 2LL)); // expect: 1 1 1 77
    printf("%g %g %g\n", sqrtf(4.f), sqrtf(4.), square(float(1.5L)));                // expect: 2 77 2.25
    printf("%g %g %d %g\n", pow(2.f, 2), pow(2.f, 2.f), rsqrt(4), rsqrt(4.));         // expect: 77 4 77 0.5
    printf("%d %g\n", floor(2), floor((short)2));                                    // expect: 77 2
}

// run: atomics --grid 1 --block 1
__global__ void atomics() {
    __shared__ int i;
    __shared__ float f;
    __shared__ double d;
    i = f = d = 1;
    printf("%d %g %g %g\n", atomicMax(&i, 2), atomicMax(&f, 2.f), atomicExch(&d, 2), atomicExch(&f, 2)); // expect: 1 77 77 1
}
