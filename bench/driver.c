// The driver is loaded by name, so that the benchmark starts on a machine without one.
#include "bench/driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *driver_find(const char *name) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    if (!function) errx(1, "%s", dlerror());
    return function;
}

static void driver_check(CUresult result, const char *name) {
    if (result != CUDA_SUCCESS) errx(1, "%s failed with CUDA error %d", name, (int)result);
}

#define DRIVER(name, ...) driver_check(((__typeof__(name) *)driver_find(#name))(__VA_ARGS__), #name)

Peer peer_load(Bench *bench, const char *form, const char *kernel) {
    const kcc_device_info *info = kcc_device_describe(bench_device(bench));
    const char *path = bench_path(bench, "share/bench/%s.fatbin", form);
    if (!info->is_gpu || access(path, R_OK) != 0) return (Peer){0};

    CUdevice device;
    CUcontext context;
    CUmodule module;
    Peer peer = {.launch = (__typeof__(cuLaunchKernel) *)driver_find("cuLaunchKernel")};
    DRIVER(cuDeviceGet, &device, (int)strtol(info->id + strlen("cuda:"), NULL, 10));
    DRIVER(cuDevicePrimaryCtxRetain, &context, device);
    DRIVER(cuCtxSetCurrent, context);
    DRIVER(cuModuleLoad, &module, path);
    DRIVER(cuModuleGetFunction, &peer.function, module, kernel);
    return peer;
}

void peer_launch(Peer peer, const kcc_config *config, void **parameters) {
    const int64_t *grid = config->grid, *block = config->block;
    driver_check(peer.launch(peer.function, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0, NULL,
                             parameters, NULL),
                 "cuLaunchKernel");
}
