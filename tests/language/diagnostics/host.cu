int count = 3;
float scale(float x) { return 2 * x; }
__device__ float first(float2 pair) { return pair.x; }

__global__ void kernel(float *out, float2 pair) {
    out[0] = count;                  // error: 'count' belongs to the host
    out[1] = scale(1);               // error: 'scale' belongs to the host
    out[2] = tex2D<float>(0, 1, 2);  // error: textures and surfaces are not supported
    out[3] = curand_uniform(0);      // error: it needs #include <curand_kernel.h>
    out[4] = sqrtf({1, 2});          // error: needs its type in front
    out[5] = (pair + pair).x;        // error: '+' cannot take 'float2' and 'float2'
    cudaDeviceSynchronize();         // error: the CUDA runtime is for host code
}
