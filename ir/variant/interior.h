// The interior of a launch: the box of threads in which comparisons with the borders all come out alike. Its
// threads can run a body without guards or checks.
#pragma once

#include "ir/passes/pass.h"
#include "ir/variant/legality.h"

typedef struct Interior {
    Box whole, busy, box; // all threads, those that are no surplus, and those of the interior
    IrFunction *body;     // a copy of the kernel that is right for those threads alone
} Interior;

// Where no tile is legal, the interior is the whole launch.
Interior interior_find(const Pass *pass, const Legality *legality);

// The same for a symbolic variant, from borders.c. The boxes are the example launch's. Without borders the
// interior is the whole of every launch, and its body is the kernel itself.
Interior interior_decide(Pass *pass, const Legality *legality, const Box *busy, bool takes_borders);

// For running passes on the body.
static inline Pass interior_pass(const Pass *pass, const Interior *interior) {
    Pass inner = *pass;
    inner.function = interior->body;
    inner.box = pass->domain ? NULL : &interior->box;
    return inner;
}
