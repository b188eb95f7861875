// Scales a square picture by bilinear interpolation.
extern "C" __global__ void resize(const float *in, float *out, int in_size, int out_size) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= out_size || y >= out_size) return;

    float scale = (float)in_size / out_size, u = x * scale, v = y * scale;
    int left = u, top = v, right = min(left + 1, in_size - 1), bottom = min(top + 1, in_size - 1);
    float s = u - left, t = v - top;
    float upper = in[top * in_size + left] * (1 - s) + in[top * in_size + right] * s;
    float lower = in[bottom * in_size + left] * (1 - s) + in[bottom * in_size + right] * s;
    out[y * out_size + x] = upper * (1 - t) + lower * t;
}
