// Filters for RGB pictures of 8 bits a channel. Pixels beyond the border repeat it.

__device__ int pixel_at(int x, int y, int width, int height) {
    return min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1);
}

// `weights` has 2 * radius + 1 rows and columns.
extern "C" __global__ void blur(const unsigned char *in, const int *weights, unsigned char *out, int width,
                                int height, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int sums[3] = {0, 0, 0}, total = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int weight = weights[(dy + radius) * (2 * radius + 1) + dx + radius];
            int i = pixel_at(x + dx, y + dy, width, height);
            for (int c = 0; c < 3; c++) sums[c] += weight * in[3 * i + c];
            total += weight;
        }
    }
    for (int c = 0; c < 3; c++) out[3 * (y * width + x) + c] = sums[c] / total;
}

// An unsharp mask, in place.
extern "C" __global__ void sharpen(unsigned char *picture, const unsigned char *blurred, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) picture[i] = min(max(2 * picture[i] - blurred[i], 0), 255);
}

extern "C" __global__ void to_gray(const unsigned char *in, unsigned char *gray, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) gray[i] = (77 * in[3 * i] + 150 * in[3 * i + 1] + 29 * in[3 * i + 2]) / 256;
}

// Darkens the picture where Sobel's operator finds an edge.
extern "C" __global__ void outline(unsigned char *picture, const unsigned char *gray, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int across = 0, down = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            int value = gray[pixel_at(x + dx, y + dy, width, height)];
            across += dx * (2 - abs(dy)) * value;
            down += dy * (2 - abs(dx)) * value;
        }
    }
    int light = 255 - min((abs(across) + abs(down)) / 4, 255);
    for (int c = 0; c < 3; c++)
        picture[3 * (y * width + x) + c] = picture[3 * (y * width + x) + c] * light / 255;
}

// Each pixel of `out` is the mean of `factor` by `factor` pixels. What is left over at the border is cut off.
extern "C" __global__ void shrink(const unsigned char *in, unsigned char *out, int width, int height,
                                  int factor) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width / factor || y >= height / factor) return;
    for (int c = 0; c < 3; c++) {
        int sum = 0;
        for (int v = 0; v < factor; v++)
            for (int u = 0; u < factor; u++) sum += in[3 * ((y * factor + v) * width + x * factor + u) + c];
        out[3 * (y * (width / factor) + x) + c] = sum / (factor * factor);
    }
}
