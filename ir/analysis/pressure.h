// Register pressure: the most words that are live at once.
#pragma once

#include "ir/analysis/loops.h"

// `words` gives the size of each instruction's result, by id. A value counts as live from its definition to
// its last use in the order of the blocks, as in linear scan allocation.
double pressure_find(Arena *arena, const IrFunction *function, const Loops *loops, const double *words);
