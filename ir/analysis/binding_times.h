// Binding-time analysis of floats. A float is dynamic if no later compiler can know its value on any path,
// however it inlines, unrolls and forwards stores. Any other float may turn out to be a constant.
#pragma once

#include "ir/ir.h"

// Returns whether each value is dynamic, by value id.
const bool *dynamic_floats_find(Arena *arena, const IrFunction *function);
