// What the manifest says of a finished kernel.
#pragma once

#include "ir/ir.h"

// Records how the kernel must be run, and its explanation: `explanation`, then a line on the checks that are
// left in it and in the helpers that it calls.
void kernel_describe(Arena *scratch, IrFunction *kernel, Text *explanation);
