// The analysis of a kernel's guards, from which a launch can take its size.
#pragma once

#include "ir/optimize.h"

// Sets ImageKernel.guards in a prepared module, and changes no code. Returns NULL, or an internal error.
const char *ir_find_guards(IrModule *module, const IrPassOptions *options);
