// Finds the parts of the CUDA toolkit that kcc loads. It loads none of them, and needs no LLVM.
#pragma once

#include "support/arena.h"

typedef struct Toolkit {
    const char *nvvm, *libdevice;
    const char *headers;  // the folder, which need not exist
    const char *jit_link; // NULL if this toolkit has none
} Toolkit;

// Takes $CUDA_PATH or $CUDA_HOME at its word. Without them, tries the copy that the build may have fetched
// into kcc/cuda in `library_folder`, then beside nvcc, then the usual folders. Returns NULL, or why there is
// none.
const char *toolkit_find(Arena *arena, const char *library_folder, Toolkit *toolkit);
