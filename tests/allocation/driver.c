// The CUDA driver as kcc sees it in these tests: the calls that take memory fail with the rest, and what they
// create is counted.
#include "support/arena.h"
#include "tests/allocation/shortage.h"

#include <cuda.h>

// Each has a name, what it adds to the holdings, its parameters and its arguments.
// clang-format off
#define FUNCTIONS(X)                                                                                         \
    X(cuDevicePrimaryCtxRetain, 1, (CUcontext *a, CUdevice b), (a, b))                                       \
    X(cuDevicePrimaryCtxRelease, -1, (CUdevice a), (a))                                                      \
    X(cuMemPoolCreate, 1, (CUmemoryPool *a, const CUmemPoolProps *b), (a, b))                                \
    X(cuMemPoolDestroy, -1, (CUmemoryPool a), (a))                                                           \
    X(cuMemAllocFromPoolAsync, 1, (CUdeviceptr *a, size_t b, CUmemoryPool c, CUstream d), (a, b, c, d))      \
    X(cuMemFreeAsync, -1, (CUdeviceptr a, CUstream b), (a, b))                                               \
    X(cuMemAllocManaged, 1, (CUdeviceptr *a, size_t b, unsigned c), (a, b, c))                               \
    X(cuMemAlloc, 1, (CUdeviceptr *a, size_t b), (a, b))                                                     \
    X(cuMemFree, -1, (CUdeviceptr a), (a))                                                                   \
    X(cuMemAddressReserve, 1, (CUdeviceptr *a, size_t b, size_t c, CUdeviceptr d, unsigned long long e),     \
      (a, b, c, d, e))                                                                                       \
    X(cuMemAddressFree, -1, (CUdeviceptr a, size_t b), (a, b))                                               \
    X(cuMemCreate, 1, (CUmemGenericAllocationHandle *a, size_t b, const CUmemAllocationProp *c,              \
                       unsigned long long d), (a, b, c, d))                                                  \
    X(cuMemRelease, -1, (CUmemGenericAllocationHandle a), (a))                                               \
    X(cuMemMap, 1, (CUdeviceptr a, size_t b, size_t c, CUmemGenericAllocationHandle d,                       \
                    unsigned long long e), (a, b, c, d, e))                                                  \
    X(cuMemUnmap, -1, (CUdeviceptr a, size_t b), (a, b))                                                     \
    X(cuMemHostAlloc, 1, (void **a, size_t b, unsigned c), (a, b, c))                                        \
    X(cuMemFreeHost, -1, (void *a), (a))                                                                     \
    X(cuStreamCreate, 1, (CUstream *a, unsigned b), (a, b))                                                  \
    X(cuStreamDestroy, -1, (CUstream a), (a))                                                                \
    X(cuEventCreate, 1, (CUevent *a, unsigned b), (a, b))                                                    \
    X(cuEventDestroy, -1, (CUevent a), (a))                                                                  \
    X(cuModuleLoadDataEx, 1, (CUmodule *a, const void *b, unsigned c, CUjit_option *d, void **e),            \
      (a, b, c, d, e))                                                                                       \
    X(cuModuleUnload, -1, (CUmodule a), (a))                                                                 \
    X(cuGraphInstantiateWithFlags, 1, (CUgraphExec *a, CUgraph b, unsigned long long c), (a, b, c))          \
    X(cuGraphExecDestroy, -1, (CUgraphExec a), (a))                                                          \
    X(cuModuleGetFunction, 0, (CUfunction *a, CUmodule b, const char *c), (a, b, c))                         \
    X(cuModuleGetGlobal, 0, (CUdeviceptr *a, size_t *b, CUmodule c, const char *d), (a, b, c, d))            \
    X(cuGraphLaunch, 0, (CUgraphExec a, CUstream b), (a, b))                                                 \
    X(cuLaunchKernel, 0, (CUfunction a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned f,          \
                          unsigned g, unsigned h, CUstream i, void **j, void **k),                           \
      (a, b, c, d, e, f, g, h, i, j, k))
// clang-format on

#define DEFINE(name, change, parameters, arguments)                                                          \
    static CUresult(*real_##name) parameters;                                                                \
    static CUresult wrapped_##name parameters {                                                              \
        if ((change) >= 0 && shortage_strikes(__builtin_return_address(0), false))                           \
            return CUDA_ERROR_OUT_OF_MEMORY;                                                                 \
        CUresult result = real_##name arguments;                                                             \
        if (result == CUDA_SUCCESS) holdings[HELD_DRIVER] += (change);                                       \
        return result;                                                                                       \
    }
FUNCTIONS(DEFINE)

static const struct {
    const char *name;
    void **real, *wrapped;
} functions[] = {
#define LIST(name, ...) {#name, (void **)&real_##name, wrapped_##name},
    FUNCTIONS(LIST)};

static __typeof__(cuGetProcAddress) *real_find;

static CUresult wrapped_find(const char *name, void **function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status) {
    CUresult result = real_find(name, function, version, flags, status);
    for (size_t i = 0; result == CUDA_SUCCESS && i < COUNT_OF(functions); i++) {
        if (strcmp(functions[i].name, name) != 0) continue;
        *functions[i].real = *function;
        *function = functions[i].wrapped;
    }
    return result;
}

void *driver_wrap(void *find) {
    real_find = find;
    return wrapped_find;
}
