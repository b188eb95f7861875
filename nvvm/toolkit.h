// Finds the parts of the CUDA toolkit that kcc loads. It loads none of them, and needs no LLVM.
#pragma once

#include "support/arena.h"

typedef struct Toolkit {
    const char *nvvm, *libdevice;
    const char *jit_link; // NULL if this toolkit has none
} Toolkit;

// Takes $CUDA_PATH or $CUDA_HOME at its word. Without them, tries beside nvcc, the usual folders, and then
// kcc/cuda in `library_folder`, and prefers one that has nvJitLink. Returns NULL, or why there is none.
const char *toolkit_find(Arena *arena, const char *library_folder, Toolkit *toolkit);
