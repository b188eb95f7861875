// The call graph, which has no cycles.
#pragma once

#include "ir/ir.h"

// Puts each function after those that it calls and sets its `effects`. Returns a function that calls itself,
// directly or not, and otherwise NULL.
IrFunction *ir_summarize(IrModule *module);

// Drops the helpers and the data that no kernel reaches. Variables of the manifest stay. Expects the order of
// ir_summarize.
void ir_drop_unused(IrModule *module);
