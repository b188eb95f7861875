// The analysis of a kernel's guards, from which a launch can take its size.
#pragma once

#include "ir/ir.h"

// The kernel and its helpers must be portable IR. The result lives in the module's arena.
ImageGuards guards_find(Arena *scratch, IrFunction *kernel);
