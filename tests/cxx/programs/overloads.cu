// Overload resolution, conversions, references and the order of evaluation.
#include "show.h"

#define OVERLOAD(name, type, number) __device__ int name(type) { return number; }
OVERLOAD(f, bool, 1) OVERLOAD(f, char, 2) OVERLOAD(f, int, 3) OVERLOAD(f, unsigned, 4) OVERLOAD(f, long, 5)
OVERLOAD(f, double, 6) OVERLOAD(f, const char *, 7) OVERLOAD(f, void *, 8) OVERLOAD(f, long long, 9)
OVERLOAD(r, int &, 1) OVERLOAD(r, const int &, 2) OVERLOAD(r, int &&, 3)
OVERLOAD(p, int *, 1) OVERLOAD(p, const int *, 2) OVERLOAD(p, bool, 3) OVERLOAD(p, decltype(nullptr), 4)
struct A { int a; }; struct B : A { int b; }; struct C : B { int c; };
OVERLOAD(up, A *, 1) OVERLOAD(up, B *, 2) OVERLOAD(up, void *, 3) OVERLOAD(up, const A &, 4) OVERLOAD(up, const B &, 5)
enum Plain { one = 1, two };
enum Small : char { tiny = 3 };
enum class Scoped : long { first = -1, second };
enum Big { huge = 0x80000000 };
OVERLOAD(f, Scoped, 10)
struct Meters {
    double value;
    __device__ Meters(double value) : value(value) {}
    __device__ explicit operator bool() const { return value > 1; }
};
struct Number {
    __device__ operator int() const { return 4; }
    __device__ operator double() const { return 2.5; }
};
struct Handle { int *at; __device__ operator int *() const { return at; } };
OVERLOAD(u, Meters, 1) OVERLOAD(u, long, 2)
__device__ double meters(const Meters &m, double scale = 2) { return m.value * scale; }
struct Cell {
    int value;
    __device__ int which() { return 1; }
    __device__ int which() const { return 2; }
};
__device__ int &larger(int &a, int &b) { return a > b ? a : b; }
__device__ int next(int &counter) { return ++counter; }
__device__ Plain operator|(Plain, Plain) { return two; }

template <class T> __device__ int by_volatility(T &) { return 1; }
template <class T> __device__ int by_volatility(volatile T &) { return 2; }
__device__ int takes_anything(...) { return 3; }
template <class T, int N> __device__ int list_bytes(const T (&list)[N]) { return N * sizeof(T) + list[1]; }

struct Length { float metres; };
struct Precision { using real = float; };
struct Divisor { float value; __device__ Divisor(float value) : value(value) {} };
__device__ Length operator*(Length a, Precision::real b) { return {a.metres * b}; }
__device__ Length operator*(Length a, int b) { return {a.metres * b}; }
__device__ Length operator/(Length a, Divisor b) { return {a.metres / b.value}; }
enum { first_unsigned = 1u, wraps_within = first_unsigned - 2 > 0 };

// Nothing but the operator names the class that its operands convert to.
struct Inches { int count; };
struct Metric { int tenths; __device__ Metric(Inches inches) : tenths(254 * inches.count) {} };
__device__ int operator%(Metric a, Metric b) { return a.tenths % b.tenths; }

__global__ void test() {
    SHOW(Inches{5} % Inches{3});
    short s = 1; int i = 2, j = 5; const int c = i + 1; float x = 1;
    SHOW(f(true)); SHOW(f('a')); SHOW(f(s)); SHOW(f(1U)); SHOW(f(1L)); SHOW(f(x)); SHOW(f("text")); SHOW(f(&i));
    SHOW(f(1LL)); SHOW(f(i < j)); SHOW(f(!i)); SHOW(f(i && j)); SHOW(f('a' + 1)); SHOW(f(+'a')); SHOW(f(i ? 'a' : 'b'));
    SHOW(f(one)); SHOW(f(tiny)); SHOW(f(huge)); SHOW(f(Scoped::second)); SHOW(f(one + one)); SHOW(one | one);
    SHOW(sizeof('a')); SHOW(sizeof(i == j)); SHOW(sizeof(Small)); SHOW(sizeof(Scoped)); SHOW(one - two); SHOW((int)Scoped::second);
    SHOW(r(i)); SHOW(r(c)); SHOW(r(1)); SHOW(r(i + 1)); SHOW(r(++i)); SHOW(r(i++)); SHOW(r(s)); SHOW(r(i = 2));
    SHOW(r(static_cast<int &&>(i))); SHOW(r(x ? i : j)); SHOW(r(x ? i : c)); SHOW(r(x ? i : 1));
    SHOW(p(&i)); SHOW(p(&c)); SHOW(p(&x)); SHOW(p(nullptr));
    C whole{};
    A &part = whole;
    SHOW(up(&whole)); SHOW(up(&part)); SHOW(up(&i)); SHOW(up(whole)); SHOW(up(part));
    SHOW(u(1.5)); SHOW(u({1})); SHOW(meters(3)); SHOW(meters({3}, 3));
    Meters m = 4;
    SHOW(m ? 1 : 0); SHOW(!m); SHOW(static_cast<bool>(m));
    Number n;
    int as_int = n; double as_double = n;
    SHOW(as_int); SHOW(as_double); SHOW(int(n)); SHOW(n.operator double());
    int values[3] = {7, 8, 9};
    Handle h{values};
    SHOW(h[1]); SHOW(*h); SHOW(*(h + 2));
    Cell cell{1}; const Cell fixed{2};
    SHOW(cell.which()); SHOW(fixed.which()); SHOW(Cell().which()); SHOW(Cell().value);
    larger(i, j) += 10; (x ? i : j) = 20; ++++i; (i += 1) *= 2;
    SHOW(i); SHOW(j);
    const double &kept = j;
    j = 0;
    SHOW(kept);
    int counter = 0, slots[6] = {};
    slots[next(counter)] = next(counter);
    slots[next(counter)] += next(counter);
    for (int slot : slots) SHOW(slot);
    SHOW(next(counter) << next(counter));
    int listed[] = {next(counter), next(counter)};
    SHOW(listed[0] * 100 + listed[1]);
    SHOW(reinterpret_cast<unsigned char &>(x = 1.5f) + reinterpret_cast<unsigned char *>(&x)[3]);
    SHOW(unsigned(-1)); SHOW(int()); SHOW(float{2} / 4); SHOW(1'000 + 0b11);
    volatile int watched = 0;
    int evaluated = 0;
    SHOW(by_volatility(watched)); SHOW(by_volatility(evaluated)); SHOW(takes_anything(evaluated++, 2.5f)); SHOW(evaluated);
    SHOW(list_bytes({1, 2, 3})); SHOW(list_bytes({1.0, 2.0}));
    SHOW((Length{2} * 2.5f / 4.f).metres); SHOW(wraps_within);
}
