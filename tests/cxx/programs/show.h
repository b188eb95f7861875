// Each program is one kernel, `test`, which prints what it finds. g++ runs it as a plain function.
#include <stdio.h>

#ifndef __CUDACC__
#define __device__
#define __global__
#define __host__
#define __constant__
void test();
int main() { test(); }
#endif

#define SHOW(...) printf("line %d: %.9g\n", __LINE__, (double)(__VA_ARGS__))
