// Rewriting one instruction into something simpler, with the same bits.
#pragma once

#include "ir/edit.h"

// Each returns NULL if no rule applies. Otherwise it returns what replaces the instruction: a value that
// exists, a new one that the builder put before it, or the instruction itself, changed in place.
IrValue *fold_integer(IrBuilder *builder, IrValue *value);
IrValue *fold_select(IrBuilder *builder, IrValue *value);
IrValue *fold_float(IrBuilder *builder, IrValue *value);
IrValue *fold_builtin(IrFunction *function, const IrValue *call);
