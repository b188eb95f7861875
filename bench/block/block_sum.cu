#include <cub/block/block_reduce.cuh>

extern "C" __global__ void __launch_bounds__(256) block_sums(const float *values, float *sums, int n) {
    using BlockReduce = cub::BlockReduce<float, 256>;
    __shared__ typename BlockReduce::TempStorage storage;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = BlockReduce(storage).Sum(i < n ? values[i] : 0);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
