// Backward slices through integer arithmetic.
#pragma once

#include "ir/ir.h"

// Marks, by id, the integer instructions and parameters that `root` is computed from.
void slice_mark(Arena *scratch, bool *marks, IrValue *root);
