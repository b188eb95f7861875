// A trait whose answer kcc cannot find is an error, and not false.
#include <string>
#include <type_traits>

struct Hosted {
    std::string name() const; // error: 'std::string' is not available
    auto size() const { return 1; } // error: its result needs a type in place of 'auto'
    int operator*() &&; // error: its prototype is not supported
    void push(int);
};
template <class T> __device__ auto named(T t, int) -> decltype(t.name(), 1);
template <class T> __device__ auto sized(T t, int) -> decltype(t.size(), 1);
template <class T> __device__ auto points(T t, int) -> decltype(*T(), 1);
template <class T> __device__ auto pushes(T t, int) -> decltype(&T::push, 1); // error: pointers to members are not supported
__device__ int named(...) { return 0; }
__device__ int sized(...) { return 0; }
__device__ int points(...) { return 0; }
__device__ int pushes(...) { return 0; }

struct Base { __device__ int operator()() { return 1; } __device__ int operator+(int) { return 1; } };
struct Hider : Base {
    int operator()() { return 2; } // error: 'operator()' belongs to the host
    int operator+(int) { return 2; }
};

__global__ void kernel(int *out, Hosted hosted) {
    out[0] = named(hosted, 0);
    out[1] = sized(hosted, 0);
    out[2] = points(hosted, 0);
    out[3] = pushes(hosted, 0);
    out[4] = Hider()();
    out[5] = Hider() + 1; // error: no __device__ operator is declared
    out[6] = cuda::std::is_same_v<int, int>; // error: it needs its header of libcu++
    auto list = {1, 2}; // error: deducing the type of a list is not supported
}
