// A matrix product in shared tiles, with the tile's size and the element's type as parameters.
template <typename T> struct Matrix {
    T *data;
    int rows, columns;
    __device__ T &operator()(int row, int column) const { return data[row * columns + column]; }
    __device__ bool holds(int row, int column) const { return row < rows && column < columns; }
};

template <typename T, int Tile> __global__ void gemm(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, T alpha) {
    __shared__ T left[Tile][Tile], right[Tile][Tile];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
    T sum = 0;
    for (int k = 0; k < a.columns; k += Tile) {
        left[y][x] = a.holds(row, k + x) ? a(row, k + x) : T(0);
        right[y][x] = b.holds(k + y, column) ? b(k + y, column) : T(0);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < Tile; i++) sum += left[y][i] * right[i][x];
        __syncthreads();
    }
    if (c.holds(row, column)) c(row, column) = alpha * sum;
}

template __global__ void gemm<float, 16>(Matrix<const float>, Matrix<const float>, Matrix<float>, float);
