// Causal attention's scores: for each head, every query times every key that is not later.
extern "C" __global__ void attention(const float *queries, const float *keys, float *scores, int n, int depth) {
    int key = blockIdx.x * blockDim.x + threadIdx.x;
    int query = blockIdx.y * blockDim.y + threadIdx.y;
    int head = blockIdx.z;
    if (key >= n || query >= n) return;

    float score = -1e9f;
    if (key <= query) {
        float sum = 0;
        for (int d = 0; d < depth; d++)
            sum += queries[(head * n + query) * depth + d] * keys[(head * n + key) * depth + d];
        score = sum / sqrtf(depth);
    }
    scores[(head * n + query) * n + key] = score;
}
