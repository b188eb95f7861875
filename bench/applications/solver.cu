// The steps of conjugate gradients, for Poisson's equation on a cube of n cells a side.
#define BLOCK 256

// The seven-point Laplacian, with zeros beyond the faces.
extern "C" __global__ void laplacian(const double *in, double *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= n || y >= n || z >= n) return;
    int i = (z * n + y) * n + x;
    double sum = 6 * in[i];
    if (x > 0) sum -= in[i - 1];
    if (x < n - 1) sum -= in[i + 1];
    if (y > 0) sum -= in[i - n];
    if (y < n - 1) sum -= in[i + n];
    if (z > 0) sum -= in[i - n * n];
    if (z < n - 1) sum -= in[i + n * n];
    out[i] = sum;
}

// Each block leaves its part of the product, for the host to add.
extern "C" __global__ void dot(const double *a, const double *b, double *parts, int count) {
    __shared__ double partial[BLOCK];
    int t = threadIdx.x;
    double sum = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < count; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    partial[t] = sum;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) partial[t] += partial[t + stride];
        __syncthreads();
    }
    if (t == 0) parts[blockIdx.x] = partial[0];
}

extern "C" __global__ void axpy(double a, const double *x, double *y, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] += a * x[i];
}

extern "C" __global__ void xpay(const double *x, double a, double *y, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] = x[i] + a * y[i];
}
