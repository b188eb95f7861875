// nvcc's builds of the kernels, launched through the bare driver, so that no part of kcc is in their time.
#pragma once

#include <cuda.h>

#include "bench/bench.h"

typedef struct Peer {
    CUfunction function; // NULL if there is no GPU, or the build had no nvcc
    __typeof__(cuLaunchKernel) *launch;
} Peer;

// `form` is "plain" or "restrict". Leaves the device's context current on this thread.
Peer peer_load(Bench *bench, const char *form, const char *kernel);

// On the default stream, which kcc shares. `config` has its grid and block in full.
void peer_launch(Peer peer, const kcc_config *config, void **parameters);
