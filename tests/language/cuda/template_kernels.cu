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

namespace ops::simple {
template <int N, class T> __global__ void add(T *x) { *x += N; }
template <class F> __global__ void with(F f, int *x) { *x = f(*x); }
}
// run: ops::simple::add<3,int> --grid 1 --block 1 x=[1]
// expect: x = [4]
// run: add<3> --grid 1 --block 1 x=[1.5]
// expect: x = [4.5]
// run: ops::simple::add<(2>1)> --grid 1 --block 1 T=uint8_t x=[255]
// expect: x = [0]
// run: ops::add<3> --grid 1 --block 1 x=[1]
// fault: there is no kernel 'ops::add'
// run: with<Step<Way::up>> --grid 1 --block 1 x=[5]
// expect: x = [6]

template <bool is_on> __global__ void flag() { printf("%d\n", is_on); }
// run: flag<1> --grid 1 --block 1
// expect: 1
// run: flag<2> --grid 1 --block 1
// fault: is no value of 'bool'

#define TWICE(n) (2 * (n))
// run: scale<int,TWICE(4)> --grid 1 --block 1 x=[1]
// expect: x = [8]

template <class T> __global__ void only(T *x);
template <> __global__ void only(float *x) { *x = 5; }
// run: only --grid 1 --block 1 x=[0.5]
// expect: x = [5]
// run: only<int> --grid 1 --block 1 x=[0]
// fault: never defined

template <class T> __global__ std::enable_if_t<sizeof(T) == 4> width(T *x) { *x = 4; }
template <class T> __global__ std::enable_if_t<sizeof(T) != 4 && sizeof(T) != 1> width(T *x) { *x = -1; }
template <class T, std::enable_if_t<sizeof(T) == 2, int> = 0> __global__ void width(T *x, int) {}
// run: width<int> --grid 1 --block 1 x=[0]
// expect: x = [4]
// run: width<double> --grid 1 --block 1 x=[0]
// expect: x = [-1]
// run: width<short> --grid 1 --block 1 x=[0]
// fault: more than one kernel takes <short>
// run: width --grid 1 --block 1 x=[0]
// fault: more than one kernel is named 'width'; name one of width(T *)
// run: width<char> --grid 1 --block 1 x=[0]
// fault: has no member 'type'

template <class T, class U = T> __global__ void sizes(const T *x, const U *y) { printf("%d %d\n", (int)sizeof(T), (int)sizeof(U)); }
// run: sizes --grid 1 --block 1 T=uint8_t U=double x=[0] y=[0]
// expect: 1 8
// run: sizes<> --grid 1 --block 1 T=double U=uint8_t x=[0] y=[0]
// expect: 8 1
// run: sizes<int,float>> --grid 1 --block 1 x=[0] y=[0]
// fault: expected
