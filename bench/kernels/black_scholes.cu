// Prices European options. The normal distribution is approximated as in Abramowitz and Stegun, 26.2.17.
__device__ float normal_below(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float series =
        k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

extern "C" __global__ void black_scholes(const float *price, const float *strike, const float *years,
                                         float *call, float *put, float rate, float volatility, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    float root = sqrtf(years[i]), spread = volatility * root;
    float d1 = (logf(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    float above1 = normal_below(d1), above2 = normal_below(d1 - spread);
    float discounted = strike[i] * expf(-rate * years[i]);
    call[i] = price[i] * above1 - discounted * above2;
    put[i] = discounted * (1 - above2) - price[i] * (1 - above1);
}
