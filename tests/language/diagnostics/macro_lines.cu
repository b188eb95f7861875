// A line that only calls an undefined macro may set the layout of the classes after it.
#include "absent.h" // warning: cannot find

PACK_PUSH(1) // error: 'struct Second' is defined with a macro
struct First { char c; int i; };
struct Second { char c; int i; };
PACK_POP()
ALIGN(16) // error: 'struct Wide' is defined with a macro
struct Wide { int i; };
PRAGMA(pack(push, 2)) // error: 'Outer::Inner' is defined with a macro
struct Outer { struct Inner { char c; int i; }; };
PRAGMA(pack(pop))
PACK_PUSH(2) // error: 'struct Local' is defined with a macro
__device__ int local(struct Second *) {
    enum class Kind { only };
    struct Local { char c; int i; };
    return sizeof(Kind) + sizeof(Local);
}
PACK_POP()
PACK_PUSH(2) // error: 'Generic<int>' is defined with a macro
template <class T> struct Generic { char c; T t; };
PACK_POP()
REGISTER(Plain) // warning: 'REGISTER' is not defined, so this line is skipped
struct Plain { char c; int i; };

__global__ void kernel(int *out) {
    out[0] = sizeof(Second) + sizeof(Wide) + sizeof(Outer::Inner) + sizeof(Plain);
    out[1] = local(nullptr) + sizeof(Generic<int>);
}
