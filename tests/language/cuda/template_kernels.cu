template <class T, int N = 2> __global__ void scale(T *x) { x[threadIdx.x] *= N; }

// run: scale --grid 1 --block 2 x=[1.5,2]
// expect: x = [3, 4]
// run: scale --grid 1 --block 2 T=uint8_t x=[200,2]
// expect: x = [144, 4]
// run: scale<int,5> --grid 1 --block 2 x=[1,2]
// expect: x = [5, 10]

template <> __global__ void scale<short, 3>(short *x) { x[threadIdx.x] = -1; }
// run: scale<short,3> --grid 1 --block 2 x=[1,2]
// expect: x = [-1, -1]

enum class Way { up, down };
template <Way way> struct Step { __device__ int operator()(int x) const { return way == Way::up ? x + 1 : x - 1; } };
template <class F> __global__ void apply(int *x) { *x = F()(*x); }
// run: apply<Step<Way::down>> --grid 1 --block 1 x=[5]
// expect: x = [4]

namespace fast { __global__ void fill(int *x) { *x = 1; } }
namespace slow { __global__ void fill(int *x) { *x = 2; } }
// run: slow::fill --grid 1 --block 1 x=[0]
// expect: x = [2]

__global__ void mark(int) { printf("int\n"); }
__global__ void mark(float x) { printf("float %g\n", x); }
// run: mark(float) --grid 1 --block 1 x=1
// expect: float 1

template <class F, class... A> __global__ void call(float *out, A... a) { *out = F()(a...); }
// run: call<std::plus<>,int,float> --grid 1 --block 1 out=[0] a_0=1 a_1=2.5
// expect: out = [3.5]

__device__ float negate(float x) { return -x; }
template <float (*f)(float)> __global__ void map(float *x) { *x = f(*x); }
// run: map<negate> --grid 1 --block 1 x=[1]
// expect: x = [-1]

// run: call_wild --grid 1 --block 1 address=8
// fault: this points to a function that the kernel's code names
__global__ void call_wild(long address) { printf("%g", ((float (*)(float))address)(1)); }

struct Plan { cudaStream_t stream; cudaEvent_t done; cudaTextureObject_t texture; int count; };
template <int N, bool is_small = N < 4, std::enable_if_t<sizeof(Plan) < 64, int> = 0> __global__ void planned() {
    printf("%d %d\n", is_small, (int)offsetof(Plan, count));
}
// run: planned<3> --grid 1 --block 1
// expect: 1 24
