// What the files of the GPU target share.
#pragma once

#include "codegen/lowering.h"

// Inline PTX with at most one result, which is $0; the arguments follow. The constraints come from the types.
LLVMValueRef gpu_ptx(Codegen *codegen, const char *text, Touches touches, IrType result, uint32_t count,
                     LLVMValueRef *arguments);
// The same, for what the threads of a warp or block do together.
LLVMValueRef gpu_ptx_together(Codegen *codegen, const char *text, Touches touches, IrType result,
                              uint32_t count, LLVMValueRef *arguments);

LLVMValueRef gpu_builtin(Codegen *codegen, IrBuiltin builtin, LLVMValueRef *operands);

LLVMValueRef gpu_atomic(Codegen *codegen, const IrValue *value, LLVMValueRef *operands);
void gpu_fence(Codegen *codegen, IrOrder order, IrScope scope);
void gpu_poll(Codegen *codegen);
void gpu_sync_grid(Codegen *codegen);
LLVMValueRef gpu_fault_site(Codegen *codegen, uint32_t site);
void gpu_fault_report(Codegen *codegen, const Fault *fault);
