// Assigns each point to its nearest centre.
extern "C" __global__ void kmeans(const float *points, const float *centres, int *nearest, int n, int k,
                                  int dimensions) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    float least = INFINITY;
    int best = 0;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float difference = points[i * dimensions + d] - centres[c * dimensions + d];
            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    nearest[i] = best;
}
