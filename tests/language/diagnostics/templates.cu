template <class T> __device__ int inner(T value) { return value.x; } // error: 'float' has no member 'x'
template <class T> __device__ int outer(T value) { return inner(value); }
template <class T> __device__ T larger(T a, T b) { return a < b ? b : a; }
template <int N> struct Tile { static_assert(N > 0, "a tile is not empty"); }; // error: a tile is not empty
namespace a { __device__ int n; }
namespace b { __device__ int n; }
using namespace a;
using namespace b;

__global__ void kernel(int *out) {
    out[0] = outer(1.f);
    out[1] = larger(1, 2.0); // error: no 'larger' takes (int, double)
    out[2] = sizeof(Tile<0>);
    out[3] = sizeof(Tile<int>); // error: N takes a value, not 'int'
    out[4] = n;                 // error: 'n' has more than one meaning here
}
// note: in the instance of 'inner' for float
// note: in the instance of 'outer' for float
// note: 'T' would be both 'int' and 'double'
// note: in 'Tile<0>'
