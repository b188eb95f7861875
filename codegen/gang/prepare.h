// Whether a kernel suits gangs, and the form that they need it in.
#pragma once

#include "ir/ir.h"

bool gang_suits(const IrFunction *kernel);

// Takes runs of values apart, gives each loop a last block that always goes round, and orders the
// blocks so that edges lead forward and no loop is interleaved with what follows it. Returns false for
// control flow that is too large or is irreducible. The kernel means the same either way.
bool gang_prepare(IrFunction *kernel);
