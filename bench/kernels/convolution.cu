// Convolves a padded square image with a square filter.
#define PADDING 8

extern "C" __global__ void convolution(const float *in, const float *filter, float *out, int n, int size) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n) {
        float sum = 0;
        for (int j = 0; j < size; j++) {
            for (int i = 0; i < size; i++) sum += in[(y + j) * (n + PADDING) + x + i] * filter[j * size + i];
        }
        out[y * n + x] = sum;
    }
}
