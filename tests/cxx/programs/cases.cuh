// What the generator's cases use.
#include "show.h"

template <int N> struct Is {
    static constexpr int value = N;
};
template <class T> struct Box {
    T held;
};
template <class T, class U> struct Two {};
template <class T> __device__ T make();

enum Plain { PLAIN = 2 };
enum Narrow : unsigned char { NARROW = 3 };
enum class Scoped { ONE = 1 };
struct Base {
    int n;
};
struct Middle : Base {};
struct Leaf : Middle {};
struct Boxed : Box<int> {};
struct FromInt {
    __device__ FromInt(int) {}
};
struct FromBase {
    __device__ FromBase(const Base &) {}
    __device__ explicit FromBase(double) {}
};
struct ToInt {
    __device__ operator int() const { return 3; }
};
struct ToBool {
    __device__ operator bool() const { return true; }
};
struct ToFloat {
    __device__ operator float() const { return 2.5f; }
};
struct ToEither {
    __device__ operator bool() const { return true; }
    __device__ operator float() const { return 1.5f; }
};
struct ToPointer {
    int *p;
    __device__ operator int *() const { return p; }
};
struct ToPlace {
    int n;
    __device__ operator int &() { return n; }
};
struct Tested {
    __device__ explicit operator bool() const { return true; }
};

// A number for each type.
template <class T> struct Code : Is<0> {};
template <class T> struct Code<const T> : Is<Code<T>::value * 8 + 1> {};
template <class T> struct Code<T *> : Is<Code<T>::value * 8 + 2> {};
template <class T> struct Code<T &> : Is<Code<T>::value * 8 + 3> {};
template <class T> struct Code<T &&> : Is<Code<T>::value * 8 + 4> {};
template <class T, unsigned long N> struct Code<T[N]> : Is<Code<T>::value * 8 + 5> {};
template <class T, unsigned long N> struct Code<const T[N]> : Is<Code<T>::value * 8 + 6> {};
template <class T> struct Code<Box<T>> : Is<Code<T>::value * 8 + 7> {};
#define CODE(T, n) template <> struct Code<T> : Is<n> {};
CODE(bool, 1) CODE(char, 2) CODE(unsigned char, 3) CODE(short, 4) CODE(int, 5) CODE(unsigned, 6) CODE(long, 7)
CODE(unsigned long, 8) CODE(long long, 9) CODE(float, 10) CODE(double, 11) CODE(Plain, 12) CODE(Narrow, 13)
CODE(Scoped, 14) CODE(Base, 15) CODE(Middle, 16) CODE(Leaf, 17) CODE(void, 18) CODE(decltype(nullptr), 19)
CODE(ToInt, 20) CODE(ToFloat, 21) CODE(ToPointer, 22) CODE(ToPlace, 23)

// The same for an expression. kcc does not keep apart the kinds of rvalue, nor the qualifiers of one.
template <class T> struct Kind : Code<T> {};
template <class T> struct Kind<const T> : Code<T> {};
template <class T> struct Kind<T &&> : Kind<T> {};

// A number for each value. All pointers but null ones count the same.
template <class T> __device__ auto number(const T &value, int) -> decltype((double)value) {
    return (double)value;
}
template <class T> __device__ double number(T *value, long) { return value != nullptr; }
__device__ inline double number(const Base &value, long) { return value.n; }

#define VARIABLES                                                                                            \
    bool b = true;                                                                                           \
    char c = 5;                                                                                              \
    unsigned char uc = 200;                                                                                  \
    short s = 9;                                                                                             \
    int i = 7, array[16] = {1, 2, 3}, *p = array;                                                            \
    const int ci = 4, fixed[16] = {4}, *pc = fixed;                                                          \
    unsigned u = 6;                                                                                          \
    long l = 8;                                                                                              \
    float f = 7.5f;                                                                                          \
    double d = 6.25;                                                                                         \
    void *pv = array;                                                                                        \
    Plain plain = PLAIN;                                                                                     \
    Base base = {1};                                                                                         \
    const Middle middle = {{2}};                                                                             \
    Leaf leaf = {{{3}}};                                                                                     \
    ToPlace place = {6};                                                                                     \
    Box<int> box = {2};                                                                                      \
    Boxed boxed = {{4}};

// The number of the overload that a generic lambda would call, or -1 if it can call none.
template <class S, class F> __device__ auto chosen(F, int) -> decltype(make<F>()(S()), 0) {
    return decltype(make<F>()(S()))::value;
}
template <class S, class F> __device__ int chosen(F, long) { return -1; }
