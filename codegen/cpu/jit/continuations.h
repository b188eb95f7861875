// Makes a kernel's body resumable, so that a block's threads can take turns between barriers without stacks.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

// Splits each body that calls JIT_PAUSE (jit.h). Their variables should be in registers by now. Returns
// false if memory ran out.
bool module_split(LLVMModuleRef module);
