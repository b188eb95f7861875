// The rules that all IR keeps between passes.
#pragma once

#include "ir/ir.h"

// Returns NULL, or the first broken rule. Tidies the functions, and puts callees first.
const char *ir_verify(IrModule *module);
const char *ir_verify_function(Arena *scratch, IrFunction *function);
