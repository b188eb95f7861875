// NVRTC is a peer, not a dependency, so its few calls are declared here.
#pragma once

#include "bench/bench.h"

typedef struct Nvrtc {
    Arena *arena;
    const char *toolkit;
    // NULL if NVRTC is not installed.
    int (*create)(void **program, const char *source, const char *name, int count, void *headers,
                  void *names);
    int (*compile)(void *program, int count, const char *const *options);
    int (*cubin_size)(void *program, size_t *size);
    int (*cubin)(void *program, char *cubin);
    int (*destroy)(void **program);
} Nvrtc;

Nvrtc nvrtc_open(Bench *bench);

// With its cache off. `cubin` may be NULL.
void nvrtc_compile(const Nvrtc *nvrtc, const char *path, const char *source, const char *arch_flag,
                   char **cubin);
