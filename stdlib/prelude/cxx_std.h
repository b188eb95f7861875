// What kernels use of C++'s library.
namespace std {
// Only the compiler makes one that is not empty.
template <class T> class initializer_list {
    const T *first;
    size_t count;
    constexpr initializer_list(const T *first, size_t count) : first(first), count(count) {}

public:
    typedef T value_type;
    constexpr initializer_list() : first(nullptr), count(0) {}
    constexpr size_t size() const { return count; }
    constexpr const T *begin() const { return first; }
    constexpr const T *end() const { return first + count; }
};

#include "cxx_traits.h"

#include "cxx_library.h"
}
