// From an LLVM module to PTX and a cubin, by way of NVIDIA's libraries, which load on first need and stay.
#pragma once

#include "support/text.h"

#include <llvm-c/Types.h>

typedef enum NvvmStatus { NVVM_DONE, NVVM_MISSING, NVVM_REFUSED } NvvmStatus;

typedef struct NvvmJob {
    Arena *arena;
    const char *library_folder; // as for toolkit_find
    uint32_t arch;              // 90 for sm_90
    char arch_suffix;           // 'a' for sm_90a, or zero
    bool optimize, fast_math, line_tables, uses_libdevice, verify;
    const char *error; // set when a step fails; it may have several lines
} NvvmJob;

// The module as NVVM IR text.
NvvmStatus nvvm_write(NvvmJob *job, LLVMModuleRef module, Text *text);
NvvmStatus nvvm_compile(NvvmJob *job, const Text *text, Text *ptx);
NvvmStatus nvvm_assemble(NvvmJob *job, const Text *ptx, Text *cubin);
