// Max pooling over the channels of a square picture, with one flat index for each output.
extern "C" __global__ void max_pool(const float *in, float *out, int channels, int in_size, int out_size,
                                    int window) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= channels * out_size * out_size) return;

    int x = i % out_size, y = i / out_size % out_size, c = i / out_size / out_size;
    float largest = -INFINITY;
    for (int v = 0; v < window; v++) {
        for (int u = 0; u < window; u++)
            largest = fmaxf(largest, in[(c * in_size + y * window + v) * in_size + x * window + u]);
    }
    out[i] = largest;
}
