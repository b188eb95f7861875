// One step of a bitonic sort.
extern "C" __global__ void bitonic(const int *in, int *out, int n, int distance, int run) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    int partner = i ^ distance, own = in[i], other = partner < n ? in[partner] : own;
    bool rises = (i & run) == 0;
    out[i] = (i < partner) == rises ? min(own, other) : max(own, other);
}
