// Variadic templates and folds.
#include "show.h"

#include <type_traits>
#include <utility>

template <class T> __device__ T least(T only) { return only; }
template <class T, class... Rest> __device__ auto least(T first, Rest... rest) {
    auto other = least(rest...);
    return first < other ? first : other;
}
template <class... T> __device__ auto from_left(T... x) { return (... - x); }
template <class... T> __device__ auto from_right(T... x) { return (x - ...); }
template <class... T> __device__ auto from_hundred(T... x) { return (100 - ... - x) * 1000 + (x - ... - 100); }
template <class... T> __device__ int truths(T... x) { return 2 * (x && ...) + (... || x); }
template <class... T> __device__ void bump(int by, T &...x) { ((x += by++), ...); }
template <class... T> __device__ int shares(T... x) { return from_left((from_left(x...) * x + sizeof...(x))...); }
template <class... T> __device__ int sizes(T &&...) { return (0 + ... + (sizeof(T) + 100 * std::is_reference_v<T>)); }

__device__ int kind(int &) { return 1; }
__device__ int kind(int &&) { return 2; }
template <class F, class... A> __device__ auto invoke(F f, A &&...a) -> decltype(f(std::forward<A>(a)...)) {
    return f(std::forward<A>(a)...);
}
template <class T, class... A> __device__ T create(A... a) { T made(a...); return made; }
struct Point { int x, y; __device__ Point(int x = 7, int y = 8) : x(x), y(y) {} };

template <class... T> __device__ int pick(T...) { return 1; }
template <class T, class... U> __device__ int pick(T, U...) { return 2; }
template <class T> __device__ int pick(T) { return 3; }
template <class T, class... U> __device__ int pick(T *, U *...) { return 4; }

template <int... N> struct Shape {
    static constexpr int rank = sizeof...(N), size = (1 * ... * N);
    static __device__ int extent(int axis) { constexpr int all[] = {N..., 0}; return all[axis]; }
};
template <int... A, int... B> __device__ Shape<(A + B)..., A...> join(Shape<A...>, Shape<B...>) { return {}; }

template <class... T> struct Tuple {};
template <class T, class... Rest> struct Tuple<T, Rest...> : Tuple<Rest...> {
    T head;
    __device__ Tuple(T head, Rest... rest) : Tuple<Rest...>(rest...), head(head) {}
    template <class U> __device__ double sum(Rest... rest, U last) const;
};
template <class T, class... Rest> template <class U>
__device__ double Tuple<T, Rest...>::sum(Rest... rest, U last) const { return head + (last + ... + rest); }
template <int I, class T, class... Rest> __device__ auto &get(Tuple<T, Rest...> &tuple) {
    if constexpr (I) return get<I - 1>(static_cast<Tuple<Rest...> &>(tuple));
    else return tuple.head;
}
template <class... T> struct Count { enum { value = -1 }; };
template <class T, class... U> struct Count<T, U...> { enum { value = 1 }; };
template <class T, class V, class... U> struct Count<T, V, U...> { enum { value = 2 }; };
template <class T> struct Count<T> { enum { value = 3 }; };
template <template <class...> class Other, class... T> __device__ int recount(Tuple<T...> *) { return Other<T...>::value; }

template <class F, size_t... I> __device__ void unroll(F f, std::index_sequence<I...>) {
    (f(std::integral_constant<size_t, I>{}), ...);
}
template <class... T> __device__ int captured(T... x) {
    int total = 0;
    auto copy = [=] { return [&] { return (x + ...); }(); };
    auto doubler = [&x...] { ((x *= 2), ...); };
    doubler();
    ([&] { total = total * 10 + x; }(), ...);
    return total * 100 + copy();
}
template <class T> __device__ auto has_x(T *t) -> decltype(t->x, std::true_type());
template <class T> __device__ std::false_type has_x(...);

__global__ void test() {
    int a = 1, b = 2;
    SHOW(least(3, 1.5, 2L)); SHOW(from_left(10, 3, 2)); SHOW(from_right(10, 3, 2)); SHOW(from_hundred(1, 2));
    SHOW(from_hundred()); SHOW(truths()); SHOW(truths(1, 0)); SHOW(from_left<double>(1, 2) / 2);
    bump(10, a, b), bump(1);
    SHOW(a * 100 + b); SHOW(shares(5, 2, 1)); SHOW(sizes(a, 1.0, "abc"));
    auto forwarder = [](auto &&...x) { return (0 + ... + kind(std::forward<decltype(x)>(x))); };
    SHOW(invoke(forwarder, a, 1, 2)); SHOW(create<Point>().x); SHOW(create<Point>(1, 2).y); SHOW(create<int>());
    SHOW(pick()); SHOW(pick(1)); SHOW(pick(1, 2)); SHOW(pick(&a, &b)); SHOW(pick(&a, 1));
    using Joined = decltype(join(Shape<1, 2>(), Shape<3, 4>()));
    SHOW(Joined::rank); SHOW(Joined::size); SHOW(Joined::extent(1)); SHOW(Shape<>::size);
    Tuple<int, double, char> tuple(1, 2.5, 'a');
    get<1>(tuple) *= 2;
    SHOW(get<0>(tuple) + get<1>(tuple) + get<2>(tuple)); SHOW(sizeof tuple); SHOW(tuple.sum(0.5, 1, 2));
    SHOW(Count<>::value); SHOW(Count<int>::value); SHOW(Count<int, int, int>::value); SHOW(recount<Count>(&tuple));
    unroll([&](auto i) { SHOW(Shape<i, 2>::size); }, std::make_index_sequence<5>());
    SHOW(std::make_integer_sequence<int, 1000>::size()); SHOW(std::index_sequence_for<int, int>::size());
    SHOW(captured(1, 2, 3)); SHOW(decltype(has_x<Point>(0))::value); SHOW(decltype(has_x<int>(0))::value);
    SHOW(std::conjunction_v<std::true_type, std::false_type, void>); SHOW(std::disjunction_v<std::false_type, std::true_type>);
}
