// A default argument runs with the function that leaves it out.
__device__ int missing(), leads_back();
__device__ int first(int a = missing()) { return a; } // error: never defined
__device__ int second(int a = leads_back()) { return a; } // error: recursion is not supported
__device__ int leads_back() { return second(); }
__device__ int third(int a, int b = a) { return b; } // error: cannot use a parameter

__global__ void k(int *p) { *p = first() + second() + third(1, 2); }

struct Endless { int n; __device__ Endless(int n = Endless().n) : n(n) {} }; // error: this default argument needs itself
__global__ void endless(int *out) { *out = Endless().n; }
