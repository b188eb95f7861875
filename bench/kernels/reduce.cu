// Sums each block's elements by a tree in shared memory.
#define BLOCK 256

extern "C" __global__ void reduce(const float *in, float *sums, int n) {
    __shared__ float partial[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (t < stride) partial[t] += partial[t + stride];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = partial[0];
}
