// Opening a GPU, its streams and events, and the table of its backend.
#include "runtime/devices/cuda/gpu.h"

#include <stdlib.h>

static kcc_status gpu_open(kcc_device *device, int index) {
    TRY(cuda_describe(index, &device->info));
    EXIT_GUARD_HOLD();
    Gpu opened = {.recycler.lock = PTHREAD_MUTEX_INITIALIZER, .staging_lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(DRIVER(NULL, cuDeviceGet, &opened.handle, index));
    TRY(DRIVER(NULL, cuDeviceGetAttribute, &device->processor_threads,
               CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, opened.handle));
    TRY(DRIVER(NULL, cuDevicePrimaryCtxRetain, &opened.context, opened.handle));
    Gpu *gpu = device->native = malloc(sizeof *gpu);
    if (!gpu) {
        (void)driver.cuDevicePrimaryCtxRelease(opened.handle);
        return fail_memory();
    }
    *gpu = opened;
    device->driver_version = driver.version;
    GPU_ENTER(device);
    TRY(DRIVER(device, cuStreamCreate, &gpu->stream, CU_STREAM_NON_BLOCKING));
    return gpu_pool_create(device);
}

static void gpu_free_memory(kcc_device *device) {
    GPU_ENTER(device);
    Gpu *gpu = gpu_of(device);
    gpu_staging_free(gpu->staging);
    if (!gpu_default_stream_is_captured()) {
        recycler_empty(&gpu->recycler);
        (void)driver.cuStreamSynchronize(NULL); // the last releases
    }
    if (gpu->stream) (void)driver.cuStreamDestroy(gpu->stream);
    if (gpu->pool) (void)driver.cuMemPoolDestroy(gpu->pool);
}

static void gpu_close(kcc_device *device) {
    gpu_free_memory(device);
    (void)driver.cuDevicePrimaryCtxRelease(gpu_of(device)->handle);
    free(device->native);
}

// kcc leaves no context current, and the CUDA runtime does.
static bool gpu_is_shared(kcc_device *device) {
    (void)device;
    CUcontext current = NULL;
    return driver.cuCtxGetCurrent(&current) != CUDA_SUCCESS || current;
}

// The default stream is the legacy one, which other libraries use unless told otherwise. The rest do not wait
// for it.
static kcc_status gpu_stream_create(kcc_device *device, bool is_default, void **stream) {
    GPU_ENTER(device);
    CUstream created = NULL;
    if (!is_default) TRY(DRIVER(device, cuStreamCreate, &created, CU_STREAM_NON_BLOCKING));
    *stream = created;
    return KCC_OK;
}

static void gpu_stream_destroy(kcc_device *device, void *stream) {
    GPU_ENTER(device);
    if (stream) (void)driver.cuStreamDestroy(stream);
}

static kcc_status gpu_stream_accept(kcc_device *device, void *stream) {
    GPU_ENTER(device);
    if (stream == CU_STREAM_PER_THREAD)
        return fail(KCC_ERROR_ARGUMENT,
                    "the per-thread stream cannot be wrapped: it differs from thread to thread");
    CUcontext context = NULL;
    TRY(DRIVER(device, cuStreamGetCtx, stream, &context));
    if (context == gpu_of(device)->context) return KCC_OK;
    return fail(KCC_ERROR_ARGUMENT, "the stream is not in the primary context of %s", device->info.id);
}

static kcc_status gpu_stream_sync(kcc_device *device, void *stream) {
    GPU_ENTER(device);
    return DRIVER(device, cuStreamSynchronize, stream);
}

static kcc_status gpu_event_create(kcc_device *device, bool timed, void **event) {
    GPU_ENTER(device);
    CUevent created = NULL;
    TRY(DRIVER(device, cuEventCreate, &created, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
    *event = created;
    return KCC_OK;
}

static void gpu_event_destroy(kcc_device *device, void *event) {
    GPU_ENTER(device);
    (void)driver.cuEventDestroy(event);
}

static kcc_status gpu_event_query(kcc_device *device, void *event, bool wait, bool *done) {
    GPU_ENTER(device);
    CUresult result = wait ? driver.cuEventSynchronize(event) : driver.cuEventQuery(event);
    *done = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? KCC_OK : driver_check(device, result, "waiting for an event");
}

static kcc_status gpu_event_elapsed(kcc_device *device, void *start, void *stop, double *milliseconds) {
    GPU_ENTER(device);
    float elapsed = 0;
    TRY(DRIVER(device, cuEventElapsedTime, &elapsed, start, stop));
    *milliseconds = elapsed;
    return KCC_OK;
}

static void gpu_graph_destroy(kcc_device *device, void *graph) {
    GPU_ENTER(device);
    (void)driver.cuGraphExecDestroy(graph);
}

const Backend cuda_backend = {
    .open = gpu_open,
    .close = gpu_close,
    .enable_peer = gpu_enable_peer,
    .is_shared = gpu_is_shared,
    .memory_left = gpu_memory_left,
    .memory_trim = gpu_memory_trim,
    .memory_allocate = gpu_memory_allocate,
    .memory_free = gpu_memory_free,
    .memory_locate = gpu_memory_locate,
    .block_allocate = gpu_block_allocate,
    .block_free = gpu_block_free,
    .stream_create = gpu_stream_create,
    .stream_destroy = gpu_stream_destroy,
    .stream_accept = gpu_stream_accept,
    .stream_submit = gpu_submit,
    .stream_sync = gpu_stream_sync,
    .stream_transfer = gpu_transfer,
    .stream_is_captured = gpu_stream_is_captured,
    .capture_identify = gpu_capture_identify,
    .capture_on_end = gpu_capture_on_end,
    .event_create = gpu_event_create,
    .event_destroy = gpu_event_destroy,
    .event_query = gpu_event_query,
    .event_elapsed = gpu_event_elapsed,
    .graph_create = gpu_graph_create,
    .graph_destroy = gpu_graph_destroy,
    .code_load = gpu_code_load,
    .code_unload = gpu_code_unload,
    .code_describe = gpu_code_describe,
    .code_function = gpu_code_function,
    .code_variable = gpu_code_variable,
    .resident_blocks = gpu_resident_blocks,
};
