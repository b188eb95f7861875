// One round of Floyd-Warshall: shortens each path that is shorter by way of node k.
extern "C" __global__ void floyd_warshall(int *distance, int n, int k) {
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < n && j < n) {
        int detour = distance[i * n + k] + distance[k * n + j];
        if (detour < distance[i * n + j]) distance[i * n + j] = detour;
    }
}
