// From finished IR to an LLVM module, for a GPU or for the cpu device.
#pragma once

#include "ir/ir.h"

#include <llvm-c/Types.h>

typedef struct CodegenOptions {
    uint32_t arch; // 90 for sm_90, or 0 for the cpu
    bool line_tables;
    uint32_t lanes;        // cpu: how many threads may share vector registers; 0 or 1 for none
    bool may_assume;       // the kernels may get `assumes_small` (image/manifest.h)
    bool for_any_host;     // a kernel without tensors takes no ticket under its own name (image/fault.h)
    uint32_t first_kernel; // the index of the first in the manifest that will go with the code
} CodegenOptions;

// Start one zeroed. It holds all that LLVM allocates, so it can be disposed of even if memory ran out midway.
typedef struct CodegenOutput {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder, prologue;
    LLVMDIBuilderRef lines;
    bool uses_libdevice;
    bool has_assembly; // the user's own, which libNVVM must verify before it compiles
    const char *error; // what the source asks that this target cannot do
    IrPosition error_position;
} CodegenOutput;

// Changes each kernel's symbol that PTX, libdevice or kcc itself would claim. The symbols then stay as they
// are.
void codegen_name_kernels(IrModule *module);

// Also completes the manifest: the variables' symbols and each kernel's fixed shared memory.
void codegen_module(IrModule *module, const CodegenOptions *options, CodegenOutput *output);

// Returns NULL, or what LLVM's verifier objects to.
const char *codegen_verify(Arena *arena, const CodegenOutput *output);

void codegen_dispose(CodegenOutput *output);
