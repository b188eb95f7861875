// The driver is loaded by name, so that the benchmark starts on a machine without one.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "bench/driver.h"

void *driver_find(const char *name) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    if (!function) errx(1, "%s", dlerror());
    return function;
}

void driver_check(CUresult result, const char *name) {
    if (result != CUDA_SUCCESS) errx(1, "%s failed with CUDA error %d", name, (int)result);
}

void driver_enter_gpu(const kcc_device_info *info) {
    CUdevice device;
    CUcontext context;
    DRIVER(cuDeviceGet, &device, (int)strtol(info->id + strlen("cuda:"), NULL, 10));
    DRIVER(cuDevicePrimaryCtxRetain, &context, device);
    DRIVER(cuCtxSetCurrent, context);
}

void peer_launch(Peer peer, const kcc_config *config, void **parameters) {
    const int64_t *grid = config->grid, *block = config->block;
    driver_check(peer.launch(peer.function, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0,
                             peer.stream, parameters, NULL),
                 "cuLaunchKernel");
}
