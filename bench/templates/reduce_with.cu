// A block reduction for any type and functor, whose tree is unrolled by recursion.
struct Sum {
    template <typename T> __device__ T operator()(T a, T b) const { return a + b; }
};
struct Largest {
    template <typename T> __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};

template <int Width, typename T, typename Op> __device__ T warp_reduce(T value, Op op) {
    if constexpr (Width == 1) return value;
    else return warp_reduce<Width / 2>(op(value, __shfl_xor_sync(~0u, value, Width / 2)), op);
}

template <typename T, typename Op, int Block> __global__ void reduce_with(const T *in, T *out, int n, T identity) {
    __shared__ T partial[Block / 32];
    Op op;
    T value = identity;
    for (int i = blockIdx.x * Block + threadIdx.x; i < n; i += gridDim.x * Block) value = op(value, in[i]);
    value = warp_reduce<32>(value, op);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    value = warp_reduce<32>(threadIdx.x < Block / 32 ? partial[threadIdx.x] : identity, op);
    if (threadIdx.x == 0) out[blockIdx.x] = value;
}

template __global__ void reduce_with<float, Sum, 256>(const float *, float *, int, float);
template __global__ void reduce_with<int, Largest, 512>(const int *, int *, int, int);
