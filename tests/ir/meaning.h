// Runs a case's function in the interpreter.
#pragma once

#include "tests/ir/machine.h"

// A launch of the function's own size if it has one, else of 2x2 threads for a kernel and of one for a
// helper.
Machine launch_make(const IrFunction *function, const int64_t *arguments);

// Where pointer parameter `index` points when it overlaps no other.
int64_t pointer_apart(uint32_t index);

// Compares two functions on seeded inputs, edge values among them. Returns the first difference, or NULL.
const char *meanings_compare(Arena *arena, const IrFunction *before, const IrFunction *after);
