// What the driver tells of other libraries' captures.
#include "runtime/devices/cuda/gpu.h"

bool gpu_default_stream_is_captured(void) {
    return driver.cuStreamIsCapturing(NULL, &(CUstreamCaptureStatus){0}) ==
           CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

bool gpu_stream_is_captured(kcc_device *device, void *stream) {
    GPU_ENTER_CONTEXT(device);
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return driver.cuStreamIsCapturing(stream, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static kcc_status capture_describe(kcc_device *device, CUstream stream, cuuint64_t *id, CUgraph *graph) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    TRY(DRIVER(device, stream_capture_info, stream, &status, id, graph, NULL, NULL));
    if (status == CU_STREAM_CAPTURE_STATUS_ACTIVE) return KCC_OK;
    return fail(KCC_ERROR_DEVICE, "another library's capture of the stream has failed");
}

kcc_status gpu_capture_identify(kcc_device *device, void *stream, uint64_t *id) {
    GPU_ENTER(device);
    return capture_describe(device, stream, id, NULL);
}

kcc_status gpu_capture_on_end(kcc_device *device, void *stream, void (*end)(void *context), void *context) {
    GPU_ENTER(device);
    CUgraph graph = NULL;
    CUuserObject object = NULL;
    kcc_status status = capture_describe(device, stream, NULL, &graph);
    if (status == KCC_OK)
        status =
            DRIVER(device, cuUserObjectCreate, &object, context, end, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (status != KCC_OK) {
        end(context);
        return status;
    }
    status = DRIVER(device, cuGraphRetainUserObject, graph, object, 1, 0);
    (void)driver.cuUserObjectRelease(object, 1);
    return status;
}
