// One generation of Conway's Life on a torus.
extern "C" __global__ void life(const unsigned char *now, unsigned char *next, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;

    int neighbours = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            if (dx || dy) neighbours += now[(y + dy + n) % n * n + (x + dx + n) % n];
        }
    }
    next[y * n + x] = neighbours == 3 || (neighbours == 2 && now[y * n + x]);
}
