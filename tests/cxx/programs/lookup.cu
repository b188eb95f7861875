// Scopes, namespaces and argument-dependent lookup.
#include "show.h"

constexpr int level = 1;
namespace outer {
constexpr int level = 2;
typedef short word;
namespace inner {
constexpr int level = 3;
__device__ int get() { return level * 100 + outer::level * 10 + ::level; }
__device__ int size() { return sizeof(word); }
}
inline namespace v2 { __device__ int version() { return 2; } }
namespace v1 { __device__ int version() { return 1; } }
__device__ int later(int);
}
namespace outer::inner { __device__ int again() { return get() + 1; } }
__device__ int outer::later(int x) { return x + level; }
namespace shortcut = outer::inner;
namespace { constexpr int hidden = 17; }

namespace geometry {
struct Point { int x; };
enum Axis { across, along };
__device__ int length(Point p) { return p.x; }
__device__ int length(Axis a) { return 50 + a; }
__device__ Point operator+(Point a, Point b) { return {a.x + b.x}; }
struct Box {
    int side;
    friend __device__ int area(Box b) { return b.side * b.side; }
};
}
__device__ int length(double) { return -1; }

namespace left { __device__ int pick(int) { return 1; } constexpr int only = 5; __device__ int counter = 3; }
namespace right { __device__ int pick(char) { return 2; } __device__ int counter = 4; }
namespace both { using namespace left; using namespace right; }
namespace hiding { __device__ int length(long) { return 77; } __device__ int call() { return length(1.5); } }

__device__ int early(long) { return 1; }
__device__ int sees_early() { return early(1); }
__device__ int early(int) { return 2; }

struct stat { int size; };
__device__ int stat(int x) { return x + 1; }
typedef int whole;
struct Base { int value = 1; typedef char whole; __device__ int get() { return 10; } };
struct Derived : Base {
    int value = 2;
    __device__ int get(int) { return 20; }
    __device__ int sum() { return value + Base::value + Base::get() + sizeof(whole) + after(); }
    __device__ int after() { return last; }
    int last = 1000;
};

namespace bases {
constexpr int k = 1;
template <class T> struct Base { static constexpr int k = 2; };
template <class T> struct Outer {
    using Chosen = Base<T>;
    using Fixed = Base<int>;
    struct Nested { static constexpr int k = 3; };
    struct A : Chosen { static constexpr int seen = k; };
    struct B : Fixed { static constexpr int seen = k; };
    struct C : Nested { static constexpr int seen = k; };
};
__device__ int grade(long) { return 1; }
struct Graded { int value = grade(1); };
__device__ int grade(int) { return 2; }
struct Tail { int items[3]; };
__device__ int *begin(Tail &tail) { return tail.items + 1; }
__device__ int *end(Tail &tail) { return tail.items + 3; }
}

__global__ void test() {
    SHOW(outer::inner::get()); SHOW(shortcut::again()); SHOW(shortcut::size());
    SHOW(outer::version()); SHOW(outer::v1::version()); SHOW(outer::later(1)); SHOW(hidden);
    geometry::Point p{3};
    SHOW(length(p + p)); SHOW(length(geometry::along)); SHOW(length(2)); SHOW(area(geometry::Box{4}));
    SHOW(both::pick(1)); SHOW(both::pick('a')); SHOW(both::only); SHOW(hiding::call());
    SHOW(left::counter++ * 10 + right::counter); SHOW(left::counter);
    SHOW(sees_early()); SHOW(early(1));
    struct stat s = {stat(1)};
    SHOW(s.size);
    {
        using right::pick;
        using outer::level;
        SHOW(pick(1)); SHOW(level);
        int whole = 3;
        SHOW(whole * level); SHOW(sizeof(::whole));
    }
    { using namespace left; SHOW(only + pick('a')); }
    Derived d;
    SHOW(d.sum()); SHOW(d.Base::value); SHOW(d.Base::get()); SHOW(d.get(0));
    if (int level = 7) SHOW(level);
    if (int a = 2; a > level) SHOW(a); else SHOW(-a);
    int left_over = 3;
    while (int n = left_over--) SHOW(n);
    switch (int k = 4; k + 1) { case 5: SHOW(k); }
    using Outer = bases::Outer<char>;
    SHOW(Outer::A::seen); SHOW(Outer::B::seen); SHOW(Outer::C::seen); SHOW(bases::Graded().value + 10 * bases::grade(1));
    for (int item : bases::Tail{{1, 2, 3}}) SHOW(item);
}
