// The strength of the edges in a gray picture. Pixels beyond the border repeat it.
__device__ int pixel(const unsigned char *in, int width, int height, int x, int y) {
    return in[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
}

extern "C" __global__ void sobel(const unsigned char *in, unsigned char *out, int width, int height) {
    const int weights[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    int across = 0, down = 0;
    for (int j = 0; j < 3; j++) {
        for (int i = 0; i < 3; i++) {
            int value = pixel(in, width, height, x + i - 1, y + j - 1);
            across += weights[j][i] * value;
            down += weights[i][j] * value;
        }
    }
    out[y * width + x] = fminf(sqrtf(across * across + down * down), 255);
}
