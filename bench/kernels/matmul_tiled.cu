// Multiplies square matrices through tiles in shared memory. The block is width by width.
#define MAX_WIDTH 32

extern "C" __global__ void matmul_tiled(const float *a, const float *b, float *c, int n, int width,
                                        int tiles) {
    __shared__ float a_tile[MAX_WIDTH * MAX_WIDTH], b_tile[MAX_WIDTH * MAX_WIDTH];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * width + ty, column = blockIdx.x * width + tx;

    float sum = 0;
    for (int t = 0; t < tiles; t++) {
        if (row < n && t * width + tx < n) a_tile[ty * width + tx] = a[row * n + t * width + tx];
        if (column < n && t * width + ty < n) b_tile[ty * width + tx] = b[(t * width + ty) * n + column];
        __syncthreads();
        if (row < n && column < n) {
            for (int k = 0; k < width; k++) {
                if (t * width + k < n) sum += a_tile[ty * width + k] * b_tile[k * width + tx];
            }
        }
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}
