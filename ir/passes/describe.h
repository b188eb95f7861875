// What the manifest says of a finished kernel.
#pragma once

#include "ir/ir.h"

// Records how the kernel must be run, and its explanation. That is the given text, followed by a line on the
// checks that remain in the kernel and in the helpers that it calls.
void kernel_describe(Arena *scratch, IrFunction *kernel, Text *explanation);
