// Backward slices through integer arithmetic.
#pragma once

#include "ir/ir.h"

// Marks, by id, the integer instructions and parameters that `root` is computed from.
void slice_mark(Arena *scratch, bool *marks, IrValue *root);

// The marks of all that leads to an address, a check or a comparison.
bool *indices_mark(Arena *scratch, const IrFunction *function);
