// A bias and an activation that is chosen at compile time, on several elements at once.
enum class Activation { none, relu, gelu };

template <typename T, int N> struct alignas(sizeof(T) * N) Packed {
    T values[N];
};

template <Activation Kind, typename T> __device__ T apply(T x) {
    if constexpr (Kind == Activation::relu) return x > 0 ? x : T(0);
    else if constexpr (Kind == Activation::gelu) return T(0.5) * x * (1 + tanh(T(0.7978845608) * (x + T(0.044715) * x * x * x)));
    else return x;
}

template <typename T, int N, Activation Kind> __global__ void activate(Packed<T, N> *data, T bias, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    auto packed = data[i];
    for (auto &value : packed.values) value = apply<Kind>(value + bias);
    data[i] = packed;
}

template __global__ void activate<float, 4, Activation::gelu>(Packed<float, 4> *, float, int);
template __global__ void activate<float, 4, Activation::relu>(Packed<float, 4> *, float, int);
template __global__ void activate<double, 2, Activation::none>(Packed<double, 2> *, double, int);
