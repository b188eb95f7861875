// The analyses' results as lines of text. Blocks and values have the numbers that ir_print gives them.
#pragma once

#include "ir/ir.h"

// Returns false if there is no such analysis. The name "coarsen" replaces `*function` with a tile of 2x2.
bool analysis_print(Text *text, const char *name, IrFunction **function);
