// A central difference along one axis, whose coefficients come from a specialized class.
template <int Order> struct Stencil;
template <> struct Stencil<2> {
    static constexpr int radius = 1;
    __device__ static constexpr double weight(int) { return 0.5; }
};
template <> struct Stencil<6> {
    static constexpr int radius = 3;
    __device__ static constexpr double weight(int i) { return i == 1 ? 0.75 : i == 2 ? -0.15 : 1.0 / 60; }
};

template <typename T, int Order, bool AlongRows = true> __global__ void derivative(const T *in, T *out, int width, int height) {
    constexpr int radius = Stencil<Order>::radius;
    int x = blockIdx.x * blockDim.x + threadIdx.x + radius, y = blockIdx.y * blockDim.y + threadIdx.y + radius;
    if (x >= width - radius || y >= height - radius) return;
    int at = y * width + x, step = AlongRows ? 1 : width;
    T sum = 0;
    for (int i = 1; i <= radius; i++) sum += T(Stencil<Order>::weight(i)) * (in[at + i * step] - in[at - i * step]);
    out[at] = sum;
}

template __global__ void derivative<float, 2>(const float *, float *, int, int);
template __global__ void derivative<double, 6, false>(const double *, double *, int, int);
