// Modules that hold only some of another's kernels. They take those kernels over, and share all else with it.
#pragma once

#include "ir/ir.h"

typedef Vec(IrModule *) IrModules;

// The kernel of this name, with its instances.
IrModule *ir_keep_kernel(IrModule *module, const char *name);

// The text of such a module, with only the helpers, tables and fault sites that it uses.
void ir_print_alone(Text *text, IrModule *kept);

// Parts of like size that are each worth a thread, with the kernels in order. A small module is its only
// part.
IrModules ir_partition(IrModule *module);
