// Each case is a kernel with one error, which -D FIXED corrects. It runs as two blocks of 64
// threads. `in` holds 0 to 127, `out` holds 128 zeros, and `n` is 128. A comment that starts with "finds"
// marks the line that the report must name, and gives words that it must hold.
#ifdef FIXED
#define BUG(faulty, fixed) fixed
#else
#define BUG(faulty, fixed) faulty
#endif

#ifdef __CUDACC__
#define CASE(name) extern "C" __global__ void name(const int *in, int *out, int n)
#else
#define CASE(name) [kernel] void name(const int in[N], int out[N], int n)
#endif

#define T ((int)threadIdx.x)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define LANE (T % 32)
#define ALL 0xffffffffu
