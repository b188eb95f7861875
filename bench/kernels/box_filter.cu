// Replaces each RGBA pixel by the mean of its neighbours.
extern "C" __global__ void box_filter(const unsigned char *in, unsigned char *out, int width, int height,
                                      int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    int red = 0, green = 0, blue = 0, count = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int u = x + dx, v = y + dy;
            if (u >= 0 && u < width && v >= 0 && v < height) {
                const unsigned char *pixel = in + 4 * (v * width + u);
                red += pixel[0];
                green += pixel[1];
                blue += pixel[2];
                count++;
            }
        }
    }
    unsigned char *pixel = out + 4 * (y * width + x);
    pixel[0] = red / count;
    pixel[1] = green / count;
    pixel[2] = blue / count;
    pixel[3] = 255;
}
