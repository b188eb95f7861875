// Tells the runtime how much stack each kernel needs.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>

// Gives each entry's name to a CpuKernel (image/cpu.h). No pass may run afterwards. Returns false if memory
// ran out.
bool module_describe_stacks(LLVMModuleRef module);
