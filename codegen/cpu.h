// What the files of the cpu target share.
#pragma once

#include "codegen/lowering.h"

LLVMValueRef cpu_builtin(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);
