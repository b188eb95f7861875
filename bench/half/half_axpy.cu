// Scales a vector of halves and adds it to another.
#include <cuda_fp16.h>

extern "C" __global__ void half_axpy(const __half *x, __half *y, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = __float2half(a * __half2float(x[i]) + __half2float(y[i]));
}
