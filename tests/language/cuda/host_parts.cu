// What only the host can use stops no kernel that takes something from beside it.
#include <ATen/ATen.h>
#include <cuda/cmath>

TORCH_PUSH_WARNINGS("-Wshadow")
constexpr int count = 3;
REGISTER_LAYER(Scale)
struct float3;
struct Point { int x; };
const int first = 1, *where = &first, second = 2;

struct Task { virtual ~Task() {} enum { width = 4 }; };
struct Solver : Task {
    struct Options { int steps; };
    virtual void run() = 0;
};

__device__ float widen(float);
float widen(std::string text) { return std::stof(text); }
float widen(torch::Tensor tensor) { return tensor.item<float>(); }
__device__ float widen(float x) { return x; }
__device__ float widen(at::Half x) { return x; }

// run: beside --grid 1 --block 1
__global__ void beside() {
    printf("%d %d %g\n", Point{count}.x + first + second, Solver::Options{Solver::width}.steps, widen(float3{1, 2, 3}.y)); // expect: 6 4 2
}

struct Simulation {
    static constexpr int order = 2;
    struct Step { int count; };
    std::vector<float> history;
    template <class T> typename T::template Result<int>::type load();
    static __device__ int load(int) { return 3; }
};
struct View { float x; std::vector<float> *owner; int y; } VIEW;
// run: owners --grid 1 --block 1
__global__ void owners() {
    printf("%d %d %d\n", Simulation::Step{Simulation::order}.count, Simulation::load(0), (int)sizeof(View)); // expect: 2 3 24
}

// run: limits --grid 1 --block 1
__global__ void limits() {
    using Half = cuda::std::numeric_limits<half>;
    using Brain = cuda::std::numeric_limits<__nv_bfloat16>;
    printf("%g %g %g %d\n", (float)Half::lowest(), (float)Half::epsilon(), (float)Half::denorm_min(), __hisnan(Half::quiet_NaN())); // expect: -65504 0.000976562 5.96046e-08 1
    printf("%g %g %d\n", (float)Brain::max(), (float)Brain::min(), __hisnan(Brain::quiet_NaN())); // expect: 3.38953e+38 1.17549e-38 1
    printf("%d %d %g\n", cuda::std::numeric_limits<short>::max(), cuda::ceil_div(7, 2), cuda::std::sqrt(cuda::std::bit_cast<float>(0x40800000))); // expect: 32767 4 2
    printf("%d %d\n", (int)sizeof cuda::std::sqrt(half(4)), (int)sizeof cuda::std::sqrt(4)); // expect: 2 8
    printf("%d %d\n", (int)alignof(double4_32a), (int)make_long4_16a(1, 2, 3, 4).w); // expect: 32 4
}

struct Particle { float x; __attribute__((host, device)) Particle() {} };
struct Slot { short key = -1; char used; };
__device__ Particle particles[1 << 22];
__device__ Slot slots[1 << 10][1 << 9];
// run: tables --grid 1 --block 1 i=1023
__global__ void tables(int i) { printf("%g %d %d\n", particles[i].x, slots[i][511].key, slots[i][0].used); } // expect: 0 -1 0
