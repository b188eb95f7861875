// Which constructor moves or copies an object, what a copy may write, and what `const` leaves open to change.
#include "show.h"

struct Counted {
    int n;
    __device__ Counted(int n) : n(n) {}
    __device__ Counted(const Counted &other) : n(other.n + 100) {}
    __device__ Counted(Counted &&other) : n(other.n + 10) {}
    __device__ int which() const { return 1; }
    __device__ int which() { return 2; }
};
struct Holder { Counted held; };
struct Unique { int n; __device__ Unique(int n) : n(n) {} Unique(Unique &&) = default; Unique(const Unique &) = delete; };
struct Picky { int n; __device__ Picky(int n) : n(n) {} __device__ Picky(Picky &other) : n(other.n + 1) {} };
struct Greedy { int n = 0; Greedy() = default; template <class T> __device__ Greedy(T &&) : n(1) {} };

// A parameter is never the result itself, so these do not depend on elision.
template <class T> __device__ T pass(T object) { return object; }
__device__ Counted pass_reference(Counted &object) { return object; }
__device__ const Counted frozen() { return 1; }

struct Large { int values[40] = {}; char last = 0; };
struct Tail : Large { char in_padding = 7; };

struct Cache { mutable int hits; __device__ int hit() const { return ++hits; } };
template <class T> struct Wrapper { T inner; };

__global__ void test() {
    Counted counted(1);
    SHOW(pass(counted).n); SHOW(pass(Counted(1)).n); SHOW(pass_reference(counted).n); SHOW(pass(Holder{1}).held.n);
    SHOW(pass(Unique(3)).n); SHOW(pass(Picky(3)).n);
    Greedy first, second = first, third = (const Greedy &)first;
    SHOW(second.n * 10 + third.n);
    SHOW(frozen().which()); SHOW(Counted(1).which());
    auto thawed = frozen();
    SHOW(thawed.which()); SHOW(thawed.n);
    Tail tail;
    static_cast<Large &>(tail) = Large();
    SHOW(tail.in_padding); SHOW(sizeof tail);
    SHOW((tail.last ? (Large *)nullptr : (const Tail *)&tail)->last);
    constexpr Cache folded = {1};
    const Cache table[] = {{1}, {2}};
    static const Wrapper<Cache> lasting = {{3}};
    folded.hit(), table[1].hit(), lasting.inner.hit();
    SHOW(folded.hits); SHOW(table[1].hits); SHOW(lasting.inner.hits);
}
