// While a process's first compile is on its way to NVIDIA's libraries, a spare core loads them and readies
// their memory.
#pragma once

#include "nvvm/nvvm.h"

#include <pthread.h>
#include <stdatomic.h>

// A zeroed one has not started.
typedef struct NvvmPreload {
    NvvmJob job;    // like those to come, but with no source
    uintptr_t room; // in the heap of the thread that compiles
    pthread_t thread;
    bool has_started;
    atomic_bool is_needless; // the compile is over
} NvvmPreload;

// Call it on that thread. It is only a head start: whoever needs a library that failed to load tries again,
// and reports that.
void nvvm_preload_start(NvvmPreload *preload, const char *library_folder, bool assembles);
void nvvm_preload_end(NvvmPreload *preload);
