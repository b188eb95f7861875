// Each block's running sums, by Hillis and Steele's method.
extern "C" __global__ void block_scan(const int *in, int *out, int n) {
    __shared__ int sums[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        int earlier = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += earlier;
        __syncthreads();
    }
    if (i < n) out[i] = sums[t];
}
