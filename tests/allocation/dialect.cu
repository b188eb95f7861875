// Device code among host code.
#include <cuda_runtime.h>
#include <vector>

__device__ void add(float &to, float value) { to += value; }

extern "C" __global__ void total(float *out) {
    add(out[threadIdx.x], __shfl_down_sync(~0u, out[0], 1));
    __syncthreads();
}

int main() {
    std::vector<float> host(32);
    total<<<1, 32>>>(host.data());
}
