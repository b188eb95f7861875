// Multiplies a square matrix by a vector, one thread for each row.
extern "C" __global__ void matvec(const float *a, const float *x, float *y, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n) {
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[row * n + k] * x[k];
        y[row] = sum;
    }
}
