// nvcc's builds of the kernels, launched through the bare driver, so that no part of kcc is in their time.
#pragma once

#include <cuda.h>

#include "bench/bench.h"

void *driver_find(const char *name);
void driver_check(CUresult result, const char *name);

// cuda.h renames some functions, and the argument is expanded before DRIVER_NAMED_ spells it.
#define DRIVER_FIND(name) DRIVER_NAMED_(name)
#define DRIVER_NAMED_(name) ((__typeof__(name) *)driver_find(#name))
#define DRIVER(name, ...) driver_check(DRIVER_FIND(name)(__VA_ARGS__), #name)

// Makes a GPU's context current on this thread.
void driver_enter_gpu(const kcc_device_info *info);

// The same for the benchmark's device. Where that is no GPU, says so and returns false.
bool driver_enter(Bench *bench);

typedef struct Peer {
    CUfunction function; // NULL if there is no GPU, or the build had no nvcc
    __typeof__(cuLaunchKernel) *launch;
    CUstream stream; // NULL for the default stream, which kcc shares
} Peer;

// `form` is "plain" or "restrict". Leaves the device's context current on this thread.
Peer peer_load(Bench *bench, const char *form, const char *kernel);

// `config` has its grid and block in full.
void peer_launch(Peer peer, const kcc_config *config, void **parameters);
