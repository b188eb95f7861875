// What a .cu file cannot use is refused by name, and only where a kernel reaches it.
struct Unused { __device__ virtual int area(); };
__device__ int *unused() { return new int; }

struct Shape { __device__ virtual int area(); }; // error: virtual functions
template <class T> struct Box { T value; };
__global__ void child(Shape *shape) {}

__global__ void kernel(int *out) {
    out = new int;                  // error: 'new' and 'delete'
    throw 1;                        // error: exceptions
    child<<<1, 1>>>();              // error: launches from a kernel
    out[0] = cub::Sum()(1, 2);      // error: CUB and Thrust
    out[1] = std::vector<int>()[0]; // error: only a small part of C++'s library
    out[2] = typeid(int).hash_code(); // error: typeid
    Box box{1};                     // error: needs its template arguments
}
