// Captures, generic lambdas and closures as arguments.
#include "show.h"

template <class F> __device__ auto twice(F f, int x) { return f(f(x)); }
template <class F> __device__ void repeat(int count, F &&f) { for (int i = 0; i < count; i++) f(i); }
__device__ auto adder(int n) { return [n](int x) { return x + n; }; }
struct Account {
    int balance;
    __device__ int fee() const { return 2; }
    __device__ int run() {
        auto pay = [&](int amount) { balance -= amount + fee(); };
        auto snapshot = [*this] { return balance; };
        auto live = [this] { return this->balance; };
        pay(10);
        return snapshot() * 1000 + live();
    }
};
template <class T, int N> __device__ T scaled(T x) { return [=]() -> T { T by = N; return x * by; }(); }

struct Tally {
    int *copies;
    __device__ Tally(int *copies) : copies(copies) {}
    __device__ Tally(const Tally &other) : copies(other.copies) { ++*copies; }
};

__global__ void test() {
    int a = 1, b = 2, values[3] = {1, 2, 3};
    constexpr int limit = 3;
    auto copied = [=] { return a + b + values[2]; };
    auto referred = [&] { return a + b + values[2]; };
    auto mixed = [=, &b](int c) { b += c; return a + b; };
    a = 10, values[2] = 30;
    SHOW(copied()); SHOW(referred()); SHOW(mixed(5)); SHOW(b);
    auto counter = [count = a * 2]() mutable { return ++count; };
    counter();
    auto other = counter;
    SHOW(counter() + counter()); SHOW(other());
    [&alias = a] { alias++; }();
    SHOW(a); SHOW([] { int sized[limit] = {}; return sizeof sized + limit; }());
    SHOW(twice([a](int x) { return x * a; }, 2)); SHOW(twice(adder(4), 1));
    int total = 0;
    repeat(4, [&](int i) { repeat(i, [&, i](int j) { total += i * j + b; }); });
    SHOW(total);
    auto generic = [](auto x, const auto &y) { return x / y; };
    SHOW(generic(7, 2)); SHOW(generic(7, 2.0));
    auto element = [&](int i) -> int & { return values[i]; };
    element(0) = 5;
    SHOW(values[0]); SHOW([&] { int a = 100; return a + element(1); }()); SHOW(Account{50}.run()); SHOW(scaled<float, 3>(1.5f));
    int &reference = a;
    auto snapshot = [reference] { return reference; };
    a = 0;
    SHOW(snapshot());
    int tally_copies = 0;
    Tally tally(&tally_copies);
    SHOW([=] { for (int tally = 4;;) return tally; }()); SHOW([=] { int tally = 5; return tally; }()); SHOW(tally_copies);
    SHOW([=] { { int tally = 0; (void)tally; } return *tally.copies; }());
}
