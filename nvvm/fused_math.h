// The math functions that are compiled apart from the rest of a module, to have nvcc's bits.
#pragma once

#include "nvvm/nvvm.h"
#include "nvvm/writer.h"

// Points the module's calls of them to functions that it only declares, and writes those to `fused_source`.
void fused_math_extract(NvvmJob *job, LLVMModuleRef module, const int version[WRITER_VERSION_PARTS]);

// Adds the PTX of those functions to the module's.
void fused_math_link(Text *ptx, const Text *functions);
