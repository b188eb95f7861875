// Construction, copying, layout, operators and inheritance.
#include "show.h"
#include <stddef.h>

__device__ int events;
struct Noisy {
    int value;
    const Noisy *self = this;
    __device__ Noisy(int value = 9) : value(value) { events = events * 10 + 1; }
    __device__ Noisy(const Noisy &other) : value(other.value + 1) { events = events * 10 + 2; }
    __device__ Noisy &operator=(const Noisy &other) { value = -other.value; events = events * 10 + 3; return *this; }
};
__device__ Noisy make(int value) { return Noisy(value); }
__device__ int take(Noisy n) { return n.value; }
__device__ int flush() { int seen = events; events = 0; return seen; }
struct Holder { Noisy first, rest[2]; int tail = 5; };

struct Vec {
    float x, y;
    Vec() = default;
    __host__ __device__ constexpr Vec(float x, float y) : x{x}, y{y} {}
    __device__ explicit Vec(float both) : Vec(both, both) { y += 1; }
    __device__ Vec operator-() const { return {-x, -y}; }
    __device__ Vec &operator+=(const Vec &o) { x += o.x, y += o.y; return *this; }
    __device__ float &operator[](int i) { return i ? y : x; }
    __device__ float operator()(float a, float b) const;
    __device__ auto norm() const noexcept -> float { return x * x + y * y; }
    __device__ Vec &operator++() { ++x; return *this; }
    __device__ Vec operator++(int) { Vec old = *this; ++y; return old; }
    static __device__ Vec unit();
    static constexpr int count = 2;
    static const int outside;
    friend __device__ bool operator==(Vec a, Vec b) { return a.x == b.x && a.y == b.y; }
    void only_on_the_host() { printf("%p", new int[3]); }
};
const int Vec::outside = 11;
__device__ float Vec::operator()(float a, float b) const { return a * x + b * y; }
__device__ Vec Vec::unit() { return Vec(1, 0); }
__device__ Vec operator*(float s, Vec v) { return Vec(s * v.x, s * v.y); }
__constant__ Vec table[2] = {Vec(1, 2), {3, 4}};

struct Empty {};
struct Left { char l = 'l'; __device__ int twice() const { return 2 * l; } };
struct Right { double r = 2; __device__ Right() {} __device__ Right(double r) : r(r) {} };
class Both : Empty, public Left, public Right {
    short own;
public:
    __device__ Both(short own) : Right(own * 1.5), own(own) {}
    __device__ int sum() const { return twice() + r + own; }
};
struct Inherits : Right { using Right::Right; int extra = 6; };
struct Padded { int i; char c; __device__ Padded() : i(1), c(2) {} };
struct Packed : Padded { char d = 3; };
struct Defaults { int a = 1, b = a + 1, c; struct { int d = 4; } nested; };
struct Counter { mutable int uses = 0; int &target; __device__ void use() const { target += ++uses; } };
struct Pointer { Vec *at; __device__ Vec *operator->() const { return at; } __device__ Vec &operator*() const { return *at; } };
struct Range {
    struct Iterator {
        int at;
        __device__ int operator*() const { return at * at; }
        __device__ void operator++() { at++; }
        __device__ bool operator!=(const Iterator &o) const { return at != o.at; }
    };
    int count;
    __device__ Iterator begin() const { return {1}; }
    __device__ Iterator end() const { return {count}; }
};
union Bits { float real; unsigned word; __device__ Bits(float real) : real(real) {} };

__global__ void test() {
    Noisy a, b(2), c = b, d = make(4), e{};
    SHOW(flush()); SHOW(a.value + b.value + c.value + d.value + e.value); SHOW(d.self == &d && c.self == &c);
    SHOW(take(b)); SHOW(take(7)); SHOW(take(make(1))); a = b = 3; SHOW(flush()); SHOW(a.value);
    Holder h, g = h; SHOW(flush()); g = h; SHOW(flush()); SHOW(g.rest[1].value + g.tail);
    Holder partial{1, {2}}; SHOW(flush()); SHOW(partial.rest[0].value * 100 + partial.rest[1].value * 10 + partial.tail);
    Noisy many[40] = {5}; events = 0; SHOW(many[0].value + many[39].value); SHOW(many[20].self == many + 20);
    Vec v(2), w = -v, zero{};
    (v += w) += 3 * Vec::unit(); v[1] = 8; ++v; SHOW(v++.y);
    SHOW(v.x); SHOW(v.y); SHOW(w(1, 10)); SHOW(w.norm()); SHOW(zero == Vec(0, 0)); SHOW(v.count + Vec::outside);
    v = Vec(v.y, v.x); SHOW(v.x * 10 + v.y); v = {1, 2}; SHOW(v == table[0]); SHOW(table[1].norm());
    Both both(4);
    Right *right = &both;
    SHOW(both.sum()); SHOW((char *)right - (char *)&both); SHOW(static_cast<Both *>(right) == &both); SHOW(right->r);
    SHOW(sizeof(Both)); SHOW(sizeof(Empty)); SHOW(sizeof(Packed)); SHOW(alignof(Both)); SHOW(Packed().d + Packed().c);
    Both *none = nullptr; right = none; SHOW(right == nullptr);
    Right sliced = both; SHOW(sliced.r);
    Inherits inherits(3.5), plain; SHOW(inherits.r + inherits.extra + plain.r);
    Defaults first{}, second{10}, third = {10, 20, 30, {40}};
    SHOW(first.b + first.c + first.nested.d); SHOW(second.b); SHOW(third.b + third.c + third.nested.d);
    int total = 0;
    const Counter counter{0, total};
    counter.use(), counter.use(); SHOW(total);
    Pointer pointer{&v}; pointer->x = 6; SHOW((*pointer).norm());
    for (auto square : Range{4}) SHOW(square);
    int grid[2][2] = {{1, 2}, {3, 4}};
    for (auto &row : grid) for (int &cell : row) { if (cell == 2) continue; cell *= 2; }
    auto &[top, bottom] = grid; SHOW(top[0] + top[1] + bottom[1]);
    auto [x, y] = v; x += 1; SHOW(x + y + v.x);
    SHOW(Bits(1).word);
    union { int whole; char bytes[4]; }; whole = 0x0102; SHOW(bytes[1]);
    struct Local { int n; __device__ int twice() { return 2 * n; } };
    SHOW(Local{4}.twice());
}
