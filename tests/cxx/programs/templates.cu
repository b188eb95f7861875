// Deduction, specialization, partial ordering and substitution failure.
#include "show.h"

template <class T> struct Id { static constexpr int value = 0; };
template <> struct Id<int> { static constexpr int value = 1; };
template <> struct Id<float> { static constexpr int value = 2; };
template <class T> struct Id<const T> { static constexpr int value = 10 * Id<T>::value + 3; };
template <class T> struct Id<T *> { static constexpr int value = 10 * Id<T>::value + 4; };
template <class T> struct Id<T &> { static constexpr int value = 10 * Id<T>::value + 5; };
template <class T> struct Id<const T *> { static constexpr int value = 10 * Id<T>::value + 6; };
template <class T, int N> struct Id<T (*)[N]> { static constexpr int value = 1000 + N; };
template <class T> __device__ int by_value(T) { return Id<T>::value; }
template <class T> __device__ int by_reference(T &) { return Id<T>::value; }
template <class T> __device__ int by_const(const T &) { return Id<T>::value; }
template <class T> __device__ int by_pointer(const T *__restrict__) { return Id<T>::value; }
template <class T> __device__ int forwarded(T &&) { return Id<T>::value; }
template <class T, int N> __device__ int length(T (&)[N]) { return N; }
template <int N> __device__ int width(const int rows[][N]) { return N + rows[1][0]; }

template <class T> __device__ int order(T) { return 1; }
template <class T> __device__ int order(T *) { return 2; }
template <class T> __device__ int order(const T *) { return 3; }
__device__ int order(double) { return 4; }
template <> __device__ int order(char) { return 5; }
template <> __device__ int order<float>(float *) { return 6; }
template <class T, class U> __device__ int two(T, U) { return 1; }
template <class T> __device__ int two(T, T) { return 2; }
template <class T> __device__ int two(T, long) { return 3; }

template <bool, class T = void> struct Enable {};
template <class T> struct Enable<true, T> { typedef T type; };
template <class T> __device__ typename Enable<sizeof(T) == 4, int>::type sized(T) { return 4; }
template <class T> __device__ typename Enable<sizeof(T) == 8, int>::type sized(T) { return 8; }
template <int N, typename Enable<(N > 2), int>::type = 0> __device__ int big() { return 1; }
template <int N, typename Enable<(N <= 2), int>::type = 0> __device__ int big() { return 0; }
template <class T> __device__ auto member(T t, int) -> decltype(t.x) { return t.x; }
template <class T> __device__ int member(T, long) { return -1; }
struct Point { int x; };

template <class T, int N = 2> struct Pack {
    typedef T value_type;
    enum { size = N };
    T at[N];
    static const int offset;
    __device__ T sum() const;
    template <class U> __device__ U as() const;
    template <int I> __device__ T &get() { return at[I]; }
    template <class U> __device__ operator Pack<U, N>() const { return {{U(at[0]), U(at[1])}}; }
    __device__ int unused() { return T::nothing; }
    struct Inner { __device__ int get(); };
    friend __device__ Pack operator+(Pack a, const Pack &b) { a.at[0] += b.at[0]; return a; }
};
template <class T, int N> const int Pack<T, N>::offset = 100 * N;
template <class U, int M> __device__ U Pack<U, M>::sum() const { U s{}; for (U v : at) s += v; return s; }
template <> __device__ char Pack<char, 2>::sum() const { return 42; }
template <class T, int N> template <class U> __device__ U Pack<T, N>::as() const { return U(sum()) / 2; }
template <class T, int N> __device__ int Pack<T, N>::Inner::get() { return N; }
template <class T> struct Pack<T *, 1> { __device__ Pack(int); __device__ int sum() const; int kept; };
template <class T> __device__ Pack<T *, 1>::Pack(int kept) : kept(kept) {}
template <class T> __device__ int Pack<T *, 1>::sum() const { return kept; }
template <class T> using Triple = Pack<T, 3>;
template <class T> __device__ int triple(const Triple<T> &) { return Id<T>::value; }
template <class T, int N> __device__ int shape(Pack<T, N> p) { return N * 10 + Id<T>::value + p.template get<0>(); }
template <template <class, int> class Holder, class T, int N> __device__ int again(Holder<T, N>) { return sizeof(Holder<double, N>); }
template <class P> __device__ typename P::value_type first(P p) { return p.at[0]; }

__device__ int value() { return 1; }
template <class T> struct Base { __device__ int value() { return 2; } __device__ int run() { return static_cast<T *>(this)->step(); } };
template <class T> struct Derived : Base<Derived<T>> { __device__ int step() { return value() * 10 + this->value(); } };
struct Child : Pack<int, 2> {};

template <int N> struct Fibonacci { enum { value = Fibonacci<N - 1>::value + Fibonacci<N - 2>::value }; };
template <> struct Fibonacci<1> { enum { value = 1 }; };
template <> struct Fibonacci<0> { enum { value = 0 }; };
template <int N> __device__ int count() { return N + count<N - 1>(); }
template <> __device__ int count<0>() { return 0; }
template <unsigned N, class T> __device__ auto power(T x) { if constexpr (N == 0) return T(1); else return x * power<N - 1>(x); }
template <class T> constexpr T third = T(1) / 3;
template <> constexpr int third<int> = -3;
template <auto V> __device__ int kind() { return sizeof(V); }
enum class Mode { add, multiply };
template <Mode M, class T = int> __device__ T combine(T a, T b = T(5)) { return M == Mode::add ? a + b : a * b; }
template <class R, class T> __device__ R declared(T x);
__device__ int uses_declared() { return declared<int>(2.5); }
template <class A, class B> __device__ A declared(B y) { return y * 2; }
template <class T> __device__ int calls() { static int count; return ++count; }
template <class T> __device__ decltype(auto) same(T &x) { return (x); }
template <class T> __device__ int late(T t) { return found_later(t); }
__device__ int found_later(Point p) { return p.x; }

template <int I, class T> struct Leaf { T value; };
struct Leaves : Leaf<0, int>, Leaf<1, float> {};
template <int I, class T> __device__ T &leaf(Leaf<I, T> &part) { return part.value; }
template <auto V> struct ByValue;
template <> struct ByValue<1> { static constexpr int which = 1; };
template <> struct ByValue<true> { static constexpr int which = 2; };
enum class Index : unsigned char {};

template <class T, bool is_short = T::length < 4> struct Shortness { static constexpr bool value = is_short; };
struct OfThree { static constexpr int length = 3; };

__global__ void test() {
    SHOW(Shortness<OfThree>::value);
    int i = 0, array[3] = {}, grid[2][4] = {{}, {7}}; const int c = 1; float f = 0; const float *p = &f;
    SHOW(by_value(i)); SHOW(by_value(c)); SHOW(by_value(array)); SHOW(by_value(p)); SHOW(by_value("a")); SHOW(by_value(grid));
    SHOW(by_reference(c)); SHOW(by_reference(p)); SHOW(by_const(c)); SHOW(by_const(&f)); SHOW(by_pointer(&f)); SHOW(by_pointer(array));
    SHOW(forwarded(i)); SHOW(forwarded(c)); SHOW(forwarded(1.f)); SHOW(by_value<float>(i)); SHOW(length(array)); SHOW(width(grid));
    SHOW(order(i)); SHOW(order(&i)); SHOW(order(p)); SHOW(order(1.0)); SHOW(order<>(1.0)); SHOW(order(f)); SHOW(order('a')); SHOW(order(&f));
    SHOW(two(1, 1.0)); SHOW(two(1, 1)); SHOW(two(1, 1L));
    SHOW(sized(1)); SHOW(sized(1.0)); SHOW(big<3>()); SHOW(big<2>()); SHOW(member(Point{6}, 0)); SHOW(member(1, 0));
    Pack<int> pair{{3, 4}};
    Triple<float> three = {1, 2, 4};
    Pack<Pack<char>> nested{};
    Pack<double, 2> wide = pair;
    SHOW(pair.sum()); SHOW(three.sum()); SHOW(nested.at[1].sum()); SHOW(pair.as<double>()); SHOW(pair.get<1>()); SHOW(wide.sum());
    SHOW(Pack<int, 5>::offset); SHOW(Triple<int>::size); SHOW(Pack<int, 7>::Inner().get()); SHOW(Pack<int *, 1>(8).sum());
    SHOW(triple(three)); SHOW(shape(three)); SHOW(shape(Child{})); SHOW(again(pair)); SHOW(first(pair + pair));
    SHOW(Derived<int>().run()); SHOW(Fibonacci<20>::value); SHOW(count<10>()); SHOW(power<3>(1.5f)); SHOW(sizeof(power<0>('a')));
    SHOW(third<float>); SHOW(third<int>); SHOW(kind<'a'>() + 10 * kind<97L>());
    SHOW(combine<Mode::add>(1)); SHOW(combine<Mode::multiply>(1.5, 3.0)); SHOW(uses_declared());
    calls<int>(); SHOW(calls<int>() * 10 + calls<char>());
    same(i) = 9; SHOW(i); SHOW(late(Point{3})); SHOW(i < c > (0)); SHOW(count<(8 >> 1)>());
    Leaves leaves{{1}, {2.5f}};
    SHOW(leaf<0>(leaves)); SHOW(leaf<1>(leaves)); SHOW(ByValue<1>::which * 10 + ByValue<true>::which); SHOW((int)Index{7});
}
