// From an LLVM module to PTX and a cubin, by way of NVIDIA's libraries, which load on first need and stay.
#pragma once

#include "support/text.h"
#include "support/vec.h"

#include <llvm-c/Types.h>

typedef enum NvvmStatus { NVVM_DONE, NVVM_MISSING, NVVM_REFUSED } NvvmStatus;

typedef struct NvvmJob {
    Arena *arena;
    const char *library_folder; // as for toolkit_find
    uint32_t arch;              // 90 for sm_90
    char arch_suffix;           // 'a' for sm_90a, or zero
    uint32_t later_arch;        // for which the same PTX is assembled too, or zero
    bool optimize, fast_math, line_tables, uses_libdevice, verify, assembles;
    bool uses_all_cores;   // in the assembler, for a module of many kernels
    bool splits_math;      // compiles some math functions apart (fused_math.c)
    Text source, appendix; // NVVM IR, and what to add to its PTX
    Text fused_source;     // NVVM IR of those functions, or empty
    Text ptx, cubin, later_cubin;
    NvvmStatus status;
    const char *error; // set when a step fails; it may have several lines
} NvvmJob;

// The module as NVVM IR text.
NvvmStatus nvvm_write(NvvmJob *job, LLVMModuleRef module, Text *text);
NvvmStatus nvvm_compile(NvvmJob *job, const Text *text, Text *ptx);
NvvmStatus nvvm_assemble(NvvmJob *job, const Text *ptx, Text *cubin);

typedef Vec(NvvmJob *) NvvmJobs;

// Takes each job's `source`, if it has one, to its `ptx`, and that on to its cubins. They run at once, so no
// two may share an arena. Reorders `jobs`.
void nvvm_build(NvvmJob **jobs, size_t count, size_t stack_size);
