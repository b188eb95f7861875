// The macros of <cuda.h> that programs test in #if.
#define CUDA_VERSION 13000
