// What is not parsed may still matter, and then it is an error.
#include "absent.h" // warning: cannot find

template <class T> __device__ int grade(T) { return 1; }
HOST_DEVICE inline int grade(float) { return 2; } // error: 'grade' may be for the device
struct Made { int a; HOST_DEVICE Made() : a(2) {} }; // error: 'struct Made' is defined with a macro
struct Grown { char c; MORE_MEMBERS(Grown); }; // error: 'struct Grown' is defined with a macro
struct Header { char c; int i; } PACKED; // error: 'struct Header' is defined with a macro
struct ALIGNED Wide { int i; }; // error: 'struct Wide' is defined with a macro
struct Marked { OWN_NEW float x; }; // error: 'struct Marked' is defined with a macro
struct Owner { int size; std::vector<int> items; }; // error: 'std::vector' is not available
struct Viewer { int size; std::string *text; }; // error: 'std::string' is not available
struct Spaced { char c; int i ALIGN(16); }; // error: 'struct Spaced' is defined with a macro
struct Social { friend HOST_DEVICE int grade(Social) { return 2; } }; // error: 'struct Social' is defined with a macro
struct Number {};
HOST_DEVICE int operator+(Number, float) { return 2; } // error: this operator may be for the device
EXPORT std::ostream &operator<<(std::ostream &stream, Number);
struct Exported { int a; EXPORT void save(const char *path); };
template <class T> struct Width { static constexpr int value = 1; };
template <> struct Width<index_t> { static constexpr int value = 2; }; // error: unknown name 'index_t'

__device__ int size() { return 1; }
struct Hider {
    int size() { return 2; } // error: 'size' belongs to the host
    __device__ int twice() { return 2 * size(); }
};
struct Forgetful { int a; Forgetful() : a(2) {} };

__global__ void kernel(int *out, Exported exported, Forgetful given) {
    out[0] = grade(1.f) + exported.a + given.a;
    out[1] = sizeof(Made);
    out[2] = sizeof(Grown);
    out[3] = sizeof(Header);
    out[4] = Width<int>::value;
    out[4] = Wide{1}.i + Marked{2}.x + ((Owner *)out)->size + !Viewer{}.text;
    out[4] = sizeof(Spaced) + sizeof(Social) + sizeof(Number);
    out[5] = Hider().twice();
    out[6] = Forgetful{}.a; // error: has no __device__ constructor
}
