// The types, details and flags that each kind of value takes, which the verifier checks.
#pragma once

#include "ir/ir.h"

// The instruction must have as many operands as ops.def says.
bool ir_instruction_is_well_formed(const IrFunction *function, const IrValue *value);
bool ir_parameter_is_well_formed(const IrFunction *function, const IrValue *parameter);
