// Multiplies a vector by a square matrix, one thread for each column.
extern "C" __global__ void vecmat(const float *a, const float *x, float *y, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column < n) {
        float sum = 0;
        for (int k = 0; k < n; k++) sum += x[k] * a[k * n + column];
        y[column] = sum;
    }
}
