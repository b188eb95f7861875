// The IR's text form. It holds the whole module, manifest included, and reads back to an equal one.
#pragma once

#include "ir/ir.h"

void ir_print(Text *text, const IrModule *module);
void ir_print_function(Text *text, const IrFunction *function);

// Returns the verified module, or NULL with a message in `*error`.
IrModule *ir_parse(Arena *arena, const char *text, const char **error);
