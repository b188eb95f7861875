#pragma once

#include "compiler/compiler.h"
#include "runtime/core/error.h"

// Loads the compiler, and what makes and loads code for this processor if `is_native`.
kcc_status compiler_require(bool is_native, const Compiler **compiler);
