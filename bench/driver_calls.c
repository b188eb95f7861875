// The driver is loaded by name, so that the benchmark starts on a machine without one.
#include <dlfcn.h>

#include "bench/driver.h"

void *driver_find(const char *name) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    if (!function) errx(1, "%s", dlerror());
    return function;
}

void driver_check(CUresult result, const char *name) {
    if (result != CUDA_SUCCESS) errx(1, "%s failed with CUDA error %d", name, (int)result);
}
