// Traits see the functions that only the host can call.
#include "show.h"

#include <iostream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#define DETECTOR(name, ...) \
    template <class T, class = void> struct name : std::false_type {}; \
    template <class T> struct name<T, std::void_t<decltype(__VA_ARGS__)>> : std::true_type {};
#define SOME std::declval<T &>()
DETECTOR(Sized, SOME.size())
DETECTOR(Indexed, SOME[0])
DETECTOR(Callable, SOME(1))
DETECTOR(Added, SOME + SOME)
DETECTOR(Compared, SOME == SOME)
DETECTOR(Negated, -SOME)
DETECTOR(Assigned, SOME = "text")
DETECTOR(Ranked, void(rank_of(SOME)))
DETECTOR(Converted, SOME.template to<char>())

struct Unreached { double x[3]; };
using Count = short;
struct Hosted {
    int x;
    Hosted() = default;
    Hosted(float x) : x(int(x)) {}
    explicit Hosted(const char *) {}
    Hosted(std::vector<int> &items, int i = 0) try : x(items.at(i)) {} catch (...) {}
    Hosted &operator=(const char *) { return *this; }
    operator double() const { return x; }
    Count size() const { return std::to_string(x).size(); }
    Unreached operator[](int) const;
    int operator()(int) const { return 1; }
    __device__ char at(float) const { return 1; }
    long at(int) const { return 2; }
    template <class T> T to() const { return T(x); }
    std::string text() const & { return ""; }
    friend std::ostream &operator<<(std::ostream &stream, Hosted) { return stream; }
};
struct Solver { virtual ~Solver(); };
struct Linked {
    int x;
    __device__ Linked(int x, int y = 0) : x(x + y) {}
    Linked(const Solver &);
    template <class I, class = typename std::iterator_traits<I>::value_type> Linked(I first, I last);
    operator Solver() const;
};
__device__ int unlink_one(Linked linked) { return linked.x; }
struct Plain { int x; };
struct Free { int x; friend bool operator==(Free, Free) { return true; } };
inline Free operator-(Free);
inline Free operator-(Free free) { return {-free.x}; }
inline char rank_of(Free) { return 0; }
template <class T> struct Generic { T x; T operator+(const Generic &) const; };
struct Made { int x; Made(int) {} };
struct Holder { Made made; };
struct Heir : Made { using Made::Made; };
struct Copied { int x; Copied() = default; Copied(const Copied &) {} };
struct Padded { int x; char c; Padded &operator=(int); };
struct Extended : Padded { char d; };
struct Secret { private: int size(); };
struct Sharer : Hosted { using Hosted::size; __device__ int size(int) { return 7; } };

// A definition alone may say __device__.
struct Late { int x; Late(); int twice() const; int twice(const std::string &) const; };
__device__ Late::Late() : x(4) {}
__device__ int Late::twice() const { return 2 * x; }

template <class T> __device__ int answers() {
    return Sized<T>() + 2 * Indexed<T>() + 4 * Callable<T>() + 8 * Added<T>() + 16 * Compared<T>() + 32 * Negated<T>() +
           64 * Assigned<T>() + 128 * Ranked<T>() + 256 * Converted<T>();
}

__global__ void test() {
    SHOW(answers<Hosted>()); SHOW(answers<Plain>()); SHOW(answers<Free>()); SHOW(answers<Generic<int>>()); SHOW(answers<Secret>());
    SHOW(std::is_convertible_v<Hosted, int>); SHOW(std::is_convertible_v<int, Hosted>); SHOW(std::is_convertible_v<const char *, Hosted>);
    SHOW(std::is_constructible_v<Hosted, const char *>); SHOW(std::is_constructible_v<Hosted, Plain>); SHOW(std::is_invocable_v<Hosted, char>);
    SHOW(std::is_default_constructible_v<Made>); SHOW(std::is_default_constructible_v<Holder>); SHOW(std::is_constructible_v<Heir, int>);
    SHOW(std::is_copy_constructible_v<Made>); SHOW(std::is_copy_constructible_v<Copied>); SHOW(std::is_move_constructible_v<Hosted>);
    SHOW(std::is_trivial_v<Hosted>); SHOW(std::is_trivial_v<Holder>); SHOW(std::is_trivially_copyable_v<Copied>); SHOW(sizeof(Extended));
    Hosted hosted = Hosted();
    SHOW(sizeof hosted.size()); SHOW(sizeof hosted[0]); SHOW(sizeof hosted.at(1)); SHOW(sizeof(hosted + 1)); SHOW(hosted.at(1.f));
    SHOW(unlink_one({1, 2})); SHOW(sizeof(Linked(1, 2))); SHOW(sizeof(unlink_one(1))); SHOW(std::is_convertible_v<Linked, int>);
    SHOW(Sharer().size(1)); SHOW(Sized<Sharer>()); SHOW(Late().twice());
}
