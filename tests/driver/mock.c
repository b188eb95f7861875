// The mock's functions. All but these succeed, and do nothing.
#include "tests/driver/mock.h"
#include "support/arena.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Mock mock = {.version = 12040, .arch = 75};
static _Thread_local int context_depth;

int mock_context_depth(void) { return context_depth; }

static CUresult succeed(void) { return CUDA_SUCCESS; }
static CUresult refuse(void) { return CUDA_ERROR_NOT_SUPPORTED; }

static CUresult device_count(int *count) {
    *count = 1;
    return CUDA_SUCCESS;
}

static CUresult device_memory(size_t *bytes) {
    *bytes = 1 << 30;
    return CUDA_SUCCESS;
}

static CUresult device_attribute(int *value, CUdevice_attribute attribute) {
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = mock.arch / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = mock.arch % 10,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 48 << 10,
    };
    *value = values[attribute];
    return CUDA_SUCCESS;
}

static CUresult function_attribute(int *value, CUfunction_attribute attribute) {
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
    return CUDA_SUCCESS;
}

static CUresult context_retain(CUcontext *context) {
    *context = (CUcontext)&mock;
    return CUDA_SUCCESS;
}

static CUresult context_get(CUcontext *context) {
    *context = context_depth ? (CUcontext)&mock : NULL;
    return CUDA_SUCCESS;
}

static CUresult context_push(void) {
    context_depth++;
    return CUDA_SUCCESS;
}

static CUresult context_pop(void) {
    context_depth--;
    return CUDA_SUCCESS;
}

static CUresult stream_sync(void) {
    while (mock.is_stalled) usleep(1000);
    return context_depth ? (CUresult)mock.failure : CUDA_ERROR_INVALID_CONTEXT;
}

static CUresult event_query(void) {
    if (mock.impatient == gettid()) return CUDA_ERROR_NOT_READY;
    while (mock.impatient) usleep(1000);
    return CUDA_SUCCESS;
}

static CUresult stream_is_capturing(CUstream stream) {
    if (stream || !mock.is_capturing) return CUDA_SUCCESS;
    mock.capture_queries++;
    return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

static CUresult kernel_launch(void) {
    mock.launches++;
    return CUDA_SUCCESS;
}

// Only pinned memory is real.
static CUresult word_fill(CUdeviceptr address, unsigned value) {
    if (address >> 32 && !mock.is_stalled) *(atomic_uint *)address = value;
    return CUDA_SUCCESS;
}

static CUresult error_describe(CUresult error, const char **text) {
    (void)error;
    *text = "the mock's error";
    return CUDA_SUCCESS;
}

static CUresult device_allocate(CUdeviceptr *address) {
    *address = (CUdeviceptr)++mock.allocations << 20;
    return CUDA_SUCCESS;
}

static CUresult device_free(void) {
    mock.allocations--;
    return CUDA_SUCCESS;
}

static CUresult host_allocate(void **address, size_t size) {
    *address = malloc(size);
    return *address ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult host_free(void *address) {
    free(address);
    return CUDA_SUCCESS;
}

static CUresult module_load(CUmodule *module) {
    mock.modules++;
    *module = (CUmodule)&mock;
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    *driverVersion = mock.version;
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *symbolStatus) {
    static const struct {
        const char *name;
        void *address;
    } functions[] = {{"cuDeviceGetCount", device_count},
                     {"cuDeviceTotalMem", device_memory},
                     {"cuDeviceGetAttribute", device_attribute},
                     {"cuFuncGetAttribute", function_attribute},
                     {"cuDevicePrimaryCtxRetain", context_retain},
                     {"cuCtxGetCurrent", context_get},
                     {"cuCtxPushCurrent", context_push},
                     {"cuCtxPopCurrent", context_pop},
                     {"cuStreamSynchronize", stream_sync},
                     {"cuEventQuery", event_query},
                     {"cuStreamIsCapturing", stream_is_capturing},
                     {"cuLaunchKernel", kernel_launch},
                     {"cuGetErrorString", error_describe},
                     {"cuMemsetD32Async", word_fill},
                     {"cuMemAlloc", device_allocate},
                     {"cuMemFree", device_free},
                     {"cuMemFreeAsync", refuse},
                     {"cuMemHostAlloc", host_allocate},
                     {"cuMemFreeHost", host_free},
                     {"cuModuleLoadDataEx", module_load}};
    (void)flags;
    if (cudaVersion > mock.version) return CUDA_ERROR_INVALID_VALUE;
    if (symbolStatus) *symbolStatus = CU_GET_PROC_ADDRESS_SUCCESS;
    *pfn = strstr(symbol, "Pool") ? refuse : succeed;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, symbol) == 0) *pfn = functions[i].address;
    return CUDA_SUCCESS;
}
