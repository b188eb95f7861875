// The steps that each point takes to escape the Mandelbrot set.
extern "C" __global__ void mandelbrot(int *steps, int n, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;

    float cr = 3.0f * x / n - 2, ci = 3.0f * y / n - 1.5f, zr = 0, zi = 0;
    int step = 0;
    while (step < limit && zr * zr + zi * zi < 4) {
        float next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
        step++;
    }
    steps[y * n + x] = step;
}
