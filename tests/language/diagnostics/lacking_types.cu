// A function that names a type that kcc lacks is an error where a call could choose it, and only there.
#include <iostream>
#include <string>
#include <type_traits>
#include <vector>

struct A {
    template <class T> std::vector<T> get(T) const; // error: 'std::vector' is not available
};
using Text = std::string; // error: 'std::string' is not available
template <class T> std::vector<T> listed(T); // error: 'std::vector' is not available
char listed(...);
template <class T, class List = std::vector<T>> List chosen(T); // error: 'std::vector' is not available
template <class T> void logged(T, std::string); // error: 'std::string' is not available
void named(A, const std::string & = ""); // error: 'std::string' is not available
template <class T> void filled(T, std::vector<T> *); // error: 'std::vector' is not available
template <class T> __device__ std::vector<T> made(T); // error: 'std::vector' is not available
char widened(pid_t); // error: unknown type 'pid_t'
long widened(long);

template <class T> std::vector<T> beaten(T);
int beaten(A);
template <class T> std::vector<T> pointed(T *);
template <class T> void summed(std::vector<T>);
template <class T> std::ostream &operator<<(std::ostream &, T);

#define DETECTOR(name, ...)                                                     \
    template <class T, class = void> constexpr bool name = false;               \
    template <class T> constexpr bool name<T, std::void_t<decltype(__VA_ARGS__)>> = true;
DETECTOR(gets, T().get(1))
DETECTOR(spells, T(), std::declval<Text>())
DETECTOR(lists, listed(T()))
DETECTOR(chooses, chosen(T()))
DETECTOR(logs, logged(T(), "text"))
DETECTOR(names, named(T()))
DETECTOR(fills, filled(T(), nullptr))
DETECTOR(makes, made(T()))
DETECTOR(widens, T(), widened(1))
DETECTOR(beats, beaten(T()))
DETECTOR(points, pointed(T()))
DETECTOR(sums, summed(T()))
DETECTOR(shifts, T() << T())
DETECTOR(names_with_three, named(T(), 1, 2))

__global__ void kernel(int *out) {
    static_assert(beats<A> && !points<A> && !sums<A> && !shifts<A> && !names_with_three<A>);
    *out = gets<A> + spells<A> + lists<A> + chooses<A> + logs<A> + names<A> + fills<A> + makes<A> + widens<A>;
}
