__device__ int pick(int) { return 0; }
__device__ int pick(float) { return 1; }
__device__ void bump(int &x) { x++; }

__global__ void kernel(int *out, float2 pair) {
    pick(1.0);    // error: more than one 'pick' takes (double)
    pick(pair);   // error: no 'pick' takes (float2)
    bump(1);      // error: needs a variable
    int &nothing; // error: needs an initializer
    pair + pair;  // error: no __device__ operator is declared for them
}
// note: one is 'int (float)'
