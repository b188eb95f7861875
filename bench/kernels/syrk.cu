// Adds alpha times A times A's transpose to C, accumulating in memory.
extern "C" __global__ void syrk(const float *a, float *c, int n, float alpha) {
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && j < n) {
        for (int k = 0; k < n; k++) c[i * n + j] += alpha * a[i * n + k] * a[j * n + k];
    }
}
