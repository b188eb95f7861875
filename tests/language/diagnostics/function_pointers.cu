__device__ int either(int);
__device__ int either(float);
struct Point { int x; __device__ int get(); };
__device__ int apply(int (*f)(int), int x) { return f(x); } // error: recursion is not supported
__device__ int again(int x) { return apply(again, x); }

__global__ void given(int (*f)(int)) {} // error: a function pointer as a kernel's parameter is not supported

__global__ void kernel(int *out) {
    out[0] = again(1);
    out[1] = apply(either, 1); // error: 'either' is overloaded, so a pointer to it is not supported
    out[2] = apply(abs, 1);    // error: 'abs' is built in
    (void)&Point::x;           // error: pointers to members are not supported
    (void)&Point::get;         // error: pointers to members are not supported
}
