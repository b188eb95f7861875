// Modules that hold only some of another's kernels. They take those kernels over, and share all else with it.
#pragma once

#include "ir/ir.h"

typedef Vec(IrModule *) IrModules;

// The kernel of this name, with its instances.
IrModule *ir_keep_kernel(IrModule *module, const char *name);

// Parts of like size that are each worth a thread, with the kernels in order. A small module is its only
// part.
IrModules ir_partition(IrModule *module);
