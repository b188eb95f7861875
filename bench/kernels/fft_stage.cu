// One radix-2 stage of Stockham's FFT, over rows of complex numbers.
extern "C" __global__ void fft_stage(const float2 *in, const float2 *twiddles, float2 *out, int rows, int n,
                                     int span) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= n / 2 || row >= rows) return;

    int k = i % span, j = (i - k) * 2 + k;
    float2 a = in[row * n + i], b = in[row * n + i + n / 2], w = twiddles[k], sum, difference;
    float x = b.x * w.x - b.y * w.y, y = b.x * w.y + b.y * w.x;
    sum.x = a.x + x, sum.y = a.y + y;
    difference.x = a.x - x, difference.y = a.y - y;
    out[row * n + j] = sum;
    out[row * n + j + span] = difference;
}
