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
REGISTER(Plain) // warning: 'REGISTER' is not defined, so this line is skipped
struct Plain { char c; int i; };

__global__ void kernel(int *out) { *out = sizeof(Second) + sizeof(Wide) + sizeof(Outer::Inner) + sizeof(Plain); }
