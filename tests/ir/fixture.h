// Modules from short IR text.
#pragma once

#include "ir/passes/pass.h"
#include "ir/pipeline/optimize.h"
#include "tests/harness/harness.h"

// `text` holds data and functions, with "; " for a line's end. The module gets one site, and a manifest for
// kernel 0, whose symbol is "k". Returns NULL, with a message in `*error`, if the text is refused.
IrModule *module_try(Arena *arena, const char *text, const char **error);
IrModule *module_parse(Arena *arena, const char *text);

const char *function_print(Arena *arena, const IrFunction *function);
