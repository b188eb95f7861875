// Functions as templates' arguments, and as values.
#include "show.h"

__device__ float add(float a, float b) { return a + b; }
__device__ float multiply(float a, float b) { return a * b; }
template <class T> __device__ T larger(T a, T b) { return a < b ? b : a; }
namespace other { __device__ float add(float a, float b) { return a + b + 100; } }
struct Pair { int a, b; static __device__ float first(float a, float) { return a; } };
__device__ Pair swapped(Pair pair) { return {pair.b, pair.a}; }
__device__ int &second(Pair &pair) { return pair.b; }
__device__ void clear(int *p) { *p = 0; }

typedef float (*Operation)(float, float);
template <Operation operation> __device__ float fold(float x) { return operation(operation(x, 2), 3); }
template <class T, T (*f)(T, T)> struct Reducer { __device__ T operator()(T x) const { return (*f)(x, 5); } };
template <float f(float, float), float (&g)(float, float)> __device__ float both(float x) { return f(x, g(x, 2)); }
template <auto f> __device__ auto twice(float x) { return f(x, x); }
template <class F> __device__ float by_value(F f) { return f(2, 5); }
template <class F> __device__ float by_reference(const F &f) { return f(2, 5); }
template <class R, class... A> __device__ int arity(R (*)(A...)) { return sizeof...(A) * 10 + sizeof(R); }
__device__ float apply(float (*f)(float, float), float x) { return f ? f(x, 4) : -1; }
__device__ Operation choose(int n) { return n ? add : &multiply; }

__device__ Operation table[] = {add, multiply, larger<float>, other::add, Pair::first};
struct Step { Operation operation; float operand; };

__global__ void test() {
    SHOW(fold<add>(1)); SHOW(fold<&multiply>(2)); SHOW(fold<larger<float>>(1)); SHOW(fold<other::add>(1));
    SHOW(Reducer<int, larger<int>>()(3)); SHOW(both<add, multiply>(3)); SHOW(twice<multiply>(3));
    SHOW(by_value(add)); SHOW(by_value(multiply)); SHOW(by_reference(add)); SHOW(arity(add)); SHOW(arity(swapped));
    SHOW(apply(add, 1)); SHOW(apply(nullptr, 1)); SHOW(choose(0)(2, 3)); SHOW(choose(1) == add); SHOW(table[0] == table[3]);
    for (Operation operation : table) SHOW(operation(3, 4));
    Step steps[] = {{add, 1}, {multiply, 3}};
    float value = 1;
    for (const Step &step : steps) value = step.operation(value, step.operand);
    SHOW(value);
    auto &chosen = value > 0 ? add : multiply;
    SHOW([=] { return chosen(2, 3); }());
    auto turn = swapped;
    int &(*member)(Pair &) = second;
    void (*wipe)(int *) = clear;
    Pair pair = turn({1, 2});
    member(pair) += 10;
    wipe(&pair.a);
    SHOW(pair.a * 100 + pair.b);
}
