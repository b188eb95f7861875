// Interprocedural mod/ref analysis: what each kernel may do through each of its parameters.
#pragma once

#include "ir/ir.h"

// Sets each kernel's `effects` in the manifest. Callees must come before their callers.
void mod_ref_analyze(Arena *scratch, IrModule *module);
