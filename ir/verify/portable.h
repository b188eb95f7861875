// Portable IR is what the front end makes and ir_prepare keeps: it depends on no target or launch. The
// pipelines start from nothing else.
#pragma once

#include "ir/ir.h"

// For a verified module that was read from text. Returns NULL, or why it is not portable IR with its own
// manifest.
const char *ir_check_portable(const IrModule *module);
