// A neural network's convolution layer: filters over all channels, zero padding, then ReLU.
extern "C" __global__ void conv_layer(const float *in, const float *weights, float *out, int channels, int n,
                                      int size) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int filter = blockIdx.z;
    if (x >= n || y >= n) return;

    float sum = 0;
    for (int c = 0; c < channels; c++) {
        for (int j = 0; j < size; j++) {
            for (int i = 0; i < size; i++) {
                int u = x + i - size / 2, v = y + j - size / 2;
                if (u >= 0 && u < n && v >= 0 && v < n)
                    sum += in[(c * n + v) * n + u] * weights[((filter * channels + c) * size + j) * size + i];
            }
        }
    }
    out[(filter * n + y) * n + x] = fmaxf(sum, 0);
}
