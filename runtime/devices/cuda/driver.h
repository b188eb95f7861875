// The CUDA driver, loaded on first need.
#pragma once

#include "runtime/core/device.h"
#include "runtime/core/exit_guard.h"

#include <cuda.h>
#include <cudaTypedefs.h>

// clang-format off
#define DRIVER_FUNCTIONS(F) \
    F(cuCtxEnablePeerAccess) F(cuCtxGetCurrent) F(cuCtxPopCurrent) F(cuCtxPushCurrent) \
    F(cuDeviceCanAccessPeer) F(cuDeviceGet) F(cuDeviceGetAttribute) F(cuDeviceGetCount) F(cuDeviceGetName) \
    F(cuDevicePrimaryCtxRelease) F(cuDevicePrimaryCtxRetain) F(cuDeviceTotalMem) F(cuEventCreate) \
    F(cuEventDestroy) F(cuEventElapsedTime) F(cuEventQuery) F(cuEventRecord) F(cuEventSynchronize) \
    F(cuFuncGetAttribute) F(cuFuncSetAttribute) F(cuGetErrorName) F(cuGetErrorString) F(cuGraphDestroy) \
    F(cuGraphExecDestroy) F(cuGraphInstantiateWithFlags) F(cuGraphLaunch) F(cuInit) \
    F(cuLaunchCooperativeKernel) F(cuLaunchKernel) F(cuMemAlloc) F(cuMemAllocFromPoolAsync) \
    F(cuMemAllocManaged) F(cuMemFree) F(cuMemFreeAsync) F(cuMemFreeHost) F(cuMemGetInfo) F(cuMemHostAlloc) \
    F(cuMemPoolCreate) F(cuMemPoolDestroy) F(cuMemPoolSetAccess) F(cuMemPoolSetAttribute) \
    F(cuMemPoolTrimTo) F(cuMemcpy2DAsync) F(cuMemcpyAsync) F(cuMemsetD16Async) F(cuMemsetD32Async) \
    F(cuMemsetD8Async) F(cuModuleGetFunction) F(cuModuleGetGlobal) F(cuModuleLoadDataEx) F(cuModuleUnload) \
    F(cuOccupancyMaxActiveBlocksPerMultiprocessor) F(cuPointerGetAttributes) F(cuStreamBeginCapture) \
    F(cuStreamCreate) F(cuStreamDestroy) F(cuStreamEndCapture) F(cuStreamGetCtx) F(cuStreamSynchronize) \
    F(cuStreamIsCapturing) F(cuStreamWaitEvent) F(cuThreadExchangeStreamCaptureMode) \
    F(cuGraphRetainUserObject) F(cuUserObjectCreate) F(cuUserObjectRelease) \
    F(cuMemAddressFree) F(cuMemAddressReserve) F(cuMemCreate) F(cuMemGetAllocationGranularity) F(cuMemMap) \
    F(cuMemRelease) F(cuMemSetAccess) F(cuMemUnmap)
// These came with CUDA 12.4, and are NULL in an earlier driver.
#define DRIVER_DESCRIBING_FUNCTIONS(F) \
    F(cuFuncGetName) F(cuFuncGetParamInfo) F(cuFuncLoad) F(cuModuleEnumerateFunctions) \
    F(cuModuleGetFunctionCount)
// clang-format on

enum { DRIVER_DESCRIBING_VERSION = 12040 };

typedef struct Driver {
#define MEMBER(name) __typeof__(name) *name;
    DRIVER_FUNCTIONS(MEMBER)
    DRIVER_DESCRIBING_FUNCTIONS(MEMBER)
#undef MEMBER
    PFN_cuStreamGetCaptureInfo_v11030 stream_capture_info; // cuda.h may declare only a later form
    int version;                                           // 13000 for CUDA 13.0
} Driver;

// Written once, by the first cuda_count.
extern Driver driver;

// Sets the message for a failed call. An error that ruins the context loses `device`, which may be NULL.
kcc_status driver_refuse(kcc_device *device, CUresult result, const char *function) __attribute__((cold));

static inline kcc_status driver_check(kcc_device *device, CUresult result, const char *function) {
    return result == CUDA_SUCCESS ? KCC_OK : driver_refuse(device, result, function);
}

#define DRIVER(device, function, ...) driver_check(device, driver.function(__VA_ARGS__), #function)
