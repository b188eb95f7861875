// A 3x3 median filter, which sorts each window in a local array. The border is copied.
extern "C" __global__ void median(const unsigned char *in, unsigned char *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) {
        out[y * n + x] = in[y * n + x];
        return;
    }

    int window[9], count = 0;
    for (int j = -1; j <= 1; j++) {
        for (int i = -1; i <= 1; i++) window[count++] = in[(y + j) * n + x + i];
    }
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            if (window[j] < window[i]) {
                int least = window[j];
                window[j] = window[i];
                window[i] = least;
            }
        }
    }
    out[y * n + x] = window[4];
}
