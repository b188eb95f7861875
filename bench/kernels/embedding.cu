// Looks up a row of a table for each token.
extern "C" __global__ void embedding(const int *tokens, const float *table, float *out, int n, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n * width) return;

    int row = i / width, column = i % width;
    out[i] = table[tokens[row] * width + column];
}
