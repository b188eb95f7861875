// The peers share the context of kcc's device.
#include "bench/driver.h"

#include <unistd.h>

bool driver_enter(Bench *bench) {
    const kcc_device_info *info = kcc_device_describe(bench_device(bench));
    if (!info->is_gpu) {
        puts("(no GPU, so no driver to compare with)");
        return false;
    }
    driver_enter_gpu(info);
    return true;
}

Peer peer_load(Bench *bench, const char *form, const char *kernel) {
    const char *path = bench_path(bench, "share/bench/%s.fatbin", form);
    if (!kcc_device_describe(bench_device(bench))->is_gpu || access(path, R_OK) != 0) return (Peer){0};
    driver_enter(bench);
    CUmodule module;
    Peer peer = {.launch = DRIVER_FIND(cuLaunchKernel)};
    DRIVER(cuModuleLoad, &module, path);
    DRIVER(cuModuleGetFunction, &peer.function, module, kernel);
    return peer;
}
