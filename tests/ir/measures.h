// Counts instructions by kind. A kind is any of a type, an operation or a builtin, and flags: "i32 udiv
// defined".
#pragma once

#include "ir/ir.h"

// All of a function's instructions, or only those in its loops.
IrValues instructions_held(Arena *arena, IrFunction *function, bool in_loops);

// Those that the first thread runs, once for each time. `numbers` are the arguments other than the pointers,
// which point apart. Every eight bytes of memory hold 8.
IrValues instructions_run(Arena *arena, const IrFunction *function, const char *numbers);

long instructions_count(const IrValues *instructions, const char *kind);
