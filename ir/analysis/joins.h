// Where a variable needs phis: on the iterated dominance frontier of its stores (Cytron et al., 1991), but
// not beyond the region in which it is live. So the time for a variable of a small scope does not grow with
// the function.
#pragma once

#include "ir/analysis/dominators.h"

typedef struct Joins Joins;

Joins *joins_new(Arena *arena, const IrFunction *function, const Dominators *dominators);

// `accesses` are the variable's loads and the instructions that overwrite it, in the function's order.
IrBlocks joins_find(Joins *joins, const IrValues *accesses);
