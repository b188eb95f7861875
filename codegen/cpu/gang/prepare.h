// Whether a kernel suits gangs, and the form that they need it in.
#pragma once

#include "ir/analysis/loops.h"

bool gang_suits(const IrFunction *kernel, bool spans_rows);

// Gives each loop a last block that always goes round, and orders the blocks so that edges lead forward and
// no loop is interleaved with what follows it. Lanes that wait for those in earlier blocks then come together
// again. Of the loops, what goes by block id is out of date.
Loops blocks_arrange(IrFunction *function);

// Takes runs of values apart, and arranges the blocks. Returns false if control flow is too large or
// irreducible, or a local cannot be interleaved. The kernel means the same either way. `*found` receives its
// loops.
bool gang_prepare(IrFunction *kernel, uint32_t lanes, bool spans_rows, Loops *found);

// private.c
// Returns false, and changes nothing, if some local is used in a way that does not allow it.
bool locals_interleave(IrFunction *kernel, uint32_t lanes, bool spans_rows);
