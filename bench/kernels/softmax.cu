// The softmax of each row, one thread for each row.
extern "C" __global__ void softmax(const float *in, float *out, int rows, int columns) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;

    float largest = -INFINITY, sum = 0;
    for (int i = 0; i < columns; i++) largest = fmaxf(largest, in[row * columns + i]);
    for (int i = 0; i < columns; i++) sum += expf(in[row * columns + i] - largest);
    for (int i = 0; i < columns; i++) out[row * columns + i] = expf(in[row * columns + i] - largest) / sum;
}
