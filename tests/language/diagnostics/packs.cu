template <class... T> __device__ int bare(T... x) { return x; }             // error: 'x' is a pack, so it needs a '...'
template <class... T> __device__ int empty(T... x) { return (x + ...); }    // error: '+' cannot fold an empty pack
template <class... T> __device__ int lost(T... x) { return [] { return (x + ...); }(); } // error: a lambda can capture it
template <int... N> struct List {};
template <int... N, int... M> __device__ int dot(List<N...>, List<M...>) {
    return ((N * M) + ...); // error: 'M' has 3 elements, but the pack before it has 2
}

__global__ void kernel(int *out, int n) {
    out[0] = bare(1) + empty() + lost(1) + dot(List<1, 2>(), List<1, 2, 3>());
    out[1] = (n + ...);                   // error: there is no pack for this '...' to expand
    out[2] = sizeof...(n);                // error: 'n' is not a pack
    (void)std::tuple<int>{n};             // error: only a small part of C++'s library
}
