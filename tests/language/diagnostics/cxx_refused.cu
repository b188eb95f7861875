// What a .cu file cannot use is refused by name, and only where a kernel reaches it.
struct Unused { __device__ virtual int area(); };
__device__ int *unused() { return new int; }

struct Shape { __device__ virtual int area(); }; // error: virtual functions
template <class T> struct Box { T value; };
__global__ void child(Shape *shape) {}

// A destructor may be defined long after its class.
template <class T> struct Guard { T *flag; __device__ ~Guard(); };
struct Lock { int *flag; __device__ ~Lock(); };
struct Idle { __device__ ~Idle(); };
struct Holder { Idle idle; Lock locks[2]; };
template <class T> __device__ Guard<T>::~Guard() { *flag = 0; }
__device__ Lock::~Lock() { *flag = 0; }
__device__ Idle::~Idle() {}
__global__ void guarded(int *flag) {
    [[maybe_unused]] Idle idle;
    Guard<int> guard{flag}; // error: destructors that do something
    Holder holder{};        // error: destructors that do something
}

struct Odd { __device__ static Odd() {} }; // error: only the objects of a class have constructors
__global__ void odd() { Odd(); }

__global__ void kernel(int *out) {
    out = new int;                  // error: 'new' and 'delete'
    throw 1;                        // error: exceptions
    child<<<1, 1>>>();              // error: launches from a kernel
    out[0] = cub::Sum()(1, 2);      // error: CUB and Thrust
    out[1] = std::vector<int>()[0]; // error: only a small part of C++'s library
    out[2] = typeid(int).hash_code(); // error: typeid
    Box box{1};                     // error: needs its template arguments
}
