// Backward slices through integer arithmetic.
#pragma once

#include "ir/ir.h"

// Marks, by id, the integer instructions and parameters that `root` is computed from.
void slice_mark(Arena *scratch, bool *marks, IrValue *root);

// The marks of all that leads to an address, a check or a comparison.
bool *indices_mark(Arena *scratch, const IrFunction *function);

// Whether at most `depth` levels of integer instructions make the value from constants and `source`s.
bool slice_ends_in(const IrValue *value, IrOp source, unsigned depth);
