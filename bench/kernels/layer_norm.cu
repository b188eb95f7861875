// Normalizes each row to zero mean and unit variance, then scales and shifts it. One block takes a row.
#define BLOCK 256

__device__ float block_total(float value, float partial[BLOCK]) {
    int t = threadIdx.x;
    partial[t] = value;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) partial[t] += partial[t + stride];
        __syncthreads();
    }
    float total = partial[0];
    __syncthreads();
    return total;
}

extern "C" __global__ void layer_norm(const float *in, const float *gain, const float *bias, float *out,
                                      int columns) {
    __shared__ float partial[BLOCK];
    const float *x = in + blockIdx.x * columns;
    float *y = out + blockIdx.x * columns;

    float sum = 0, squares = 0;
    for (int i = threadIdx.x; i < columns; i += BLOCK) sum += x[i];
    float mean = block_total(sum, partial) / columns;
    for (int i = threadIdx.x; i < columns; i += BLOCK) squares += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrtf(block_total(squares, partial) / columns + 1e-5f);
    for (int i = threadIdx.x; i < columns; i += BLOCK) y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}
