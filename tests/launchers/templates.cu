template <class T, int N = 2> __global__ void scale(T *x) { *x *= N; }
template __global__ void scale(float *);
template __global__ void scale<int, 3>(int *);
template __global__ void scale<int, -3>(int *);

template <class... A> __global__ void sum(float *total, A... terms) { *total = (0 + ... + terms); }
template __global__ void sum(float *);
template __global__ void sum(float *, int, double);

namespace fast { __global__ void fill(int *x) { *x = 1; } }
namespace slow { __global__ void fill(int *x) { *x = 2; } }

__global__ void volume(int *x, dim3 size, int restrict) { *x = size.x * size.y * size.z + restrict; }
