// Commands as driver calls. A graph is the same calls, captured on a stream that nobody else can see.
#include "runtime/devices/cuda/gpu.h"

#include <unistd.h>

// The driver takes only as many parameters as the kernel has.
static kcc_status launch_queue(kcc_device *device, CUstream stream, const Command *command) {
    const Dispatch *dispatch = command->dispatch;
    const ImageTicket *ticket = &command->ticket;
    const uint32_t *grid = dispatch->grid, *block = dispatch->block;
    CUfunction function = dispatch->function->native;
    const void *parameters[FUNCTION_MAX_SLOTS + 2], **next = parameters;
    vec_each (slot, &dispatch->function->image->slots) *next++ = (const char *)command->data + slot->offset;
    next[0] = (const void *)&ticket->port;
    next[1] = &ticket->number;
    if (command->clears_claim)
        TRY(DRIVER(device, cuMemsetD8Async, gpu_address(ticket->port), 0, sizeof ticket->port->claim,
                   stream));
    if (dispatch->cooperative)
        return DRIVER(device, cuLaunchCooperativeKernel, function, grid[0], grid[1], grid[2], block[0],
                      block[1], block[2], dispatch->sized_shared, stream, (void **)parameters);
    return DRIVER(device, cuLaunchKernel, function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                  dispatch->sized_shared, stream, (void **)parameters, NULL);
}

static bool stride_is_pitch(int64_t stride, size_t width) {
    return stride >= (int64_t)width && stride <= INT32_MAX;
}

static kcc_status copy_queue(kcc_device *device, CUstream stream, const Copy *copy) {
    if (copy->rank == 0)
        return DRIVER(device, cuMemcpyAsync, gpu_address(copy->to), gpu_address(copy->from), copy->width,
                      stream);
    if (copy->rank == 1 && stride_is_pitch(copy->to_strides[0], copy->width) &&
        stride_is_pitch(copy->from_strides[0], copy->width)) {
        CUDA_MEMCPY2D rows = {.srcMemoryType = copy->from_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED,
                              .srcHost = copy->from,
                              .srcDevice = gpu_address(copy->from),
                              .srcPitch = (size_t)copy->from_strides[0],
                              .dstMemoryType = copy->to_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED,
                              .dstHost = copy->to,
                              .dstDevice = gpu_address(copy->to),
                              .dstPitch = (size_t)copy->to_strides[0],
                              .WidthInBytes = copy->width,
                              .Height = (size_t)copy->extents[0]};
        return DRIVER(device, cuMemcpy2DAsync, &rows, stream);
    }
    for (int64_t i = 0; i < copy->extents[0]; i++) {
        Copy part = copy_part(copy, i);
        TRY(copy_queue(device, stream, &part));
    }
    return KCC_OK;
}

static kcc_status fill_queue(kcc_device *device, CUstream stream, const Fill *fill) {
    CUdeviceptr to = gpu_address(fill->to);
    if (fill->unit == 1)
        return DRIVER(device, cuMemsetD8Async, to, (uint8_t)fill->pattern, fill->count, stream);
    if (fill->unit == 2)
        return DRIVER(device, cuMemsetD16Async, to, (uint16_t)fill->pattern, fill->count, stream);
    return DRIVER(device, cuMemsetD32Async, to, fill->pattern, fill->count, stream);
}

static kcc_status command_queue(kcc_device *device, CUstream stream, const Command *command) {
    switch (command->kind) {
    case COMMAND_LAUNCH: return launch_queue(device, stream, command);
    case COMMAND_COPY: return copy_queue(device, stream, command->copy);
    case COMMAND_FILL: return fill_queue(device, stream, command->fill);
    case COMMAND_CALL: return command->call(stream, command->data);
    case COMMAND_RECORD: return DRIVER(device, cuEventRecord, command->native, stream);
    case COMMAND_WAIT:
        return DRIVER(device, cuStreamWaitEvent, stream, command->native, CU_EVENT_WAIT_DEFAULT);
    case COMMAND_RELEASE: return gpu_memory_release(device, stream, command);
    case COMMAND_GRAPH: break;
    }
    return DRIVER(device, cuGraphLaunch, command->native, stream);
}

// Deferred work was accepted before the capture began, so it waits for the end. The program's calls cannot,
// since their thread may be the one that captures.
static bool default_stream_await(const kcc_device *device) {
    enum { NAP_MICROSECONDS = 100 };
    while (gpu_default_stream_is_captured()) {
        if (!backlog_hides_waits(&device->backlog) || exit_guard_is_closing()) return false;
        usleep(NAP_MICROSECONDS);
    }
    return true;
}

// A launch is safe in any capture mode, and a user's call must see the mode that the user set.
kcc_status gpu_submit(kcc_device *device, void *stream, const Command *command) {
    GPU_ENTER_CONTEXT(device);
    if (!stream && !default_stream_await(device))
        return fail(KCC_ERROR_ARGUMENT,
                    "cannot use the default stream while another library is capturing a blocking one");
    if (command->kind == COMMAND_LAUNCH || command->kind == COMMAND_CALL)
        return command_queue(device, stream, command);
    CUstreamCaptureMode mode = capture_mode_exchange(CU_STREAM_CAPTURE_MODE_RELAXED);
    kcc_status status = command_queue(device, stream, command);
    capture_mode_restore(&mode);
    return status;
}

// Relaxed capture leaves other threads, and the libraries that commands call, free to do as they like.
static kcc_status graph_capture(kcc_device *device, CUstream stream, const Command *const *commands,
                                size_t count, CUgraph *graph) {
    TRY(DRIVER(device, cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    kcc_status status = KCC_OK;
    for (size_t i = 0; i < count && status == KCC_OK; i++) status = gpu_submit(device, stream, commands[i]);
    CUresult result = driver.cuStreamEndCapture(stream, graph);
    return status == KCC_OK ? driver_check(device, result, "cuStreamEndCapture") : status;
}

kcc_status gpu_graph_create(kcc_device *device, const Command *const *commands, size_t count, void **graph) {
    GPU_ENTER(device);
    CUstream stream = NULL;
    CUgraph captured = NULL;
    CUgraphExec ready = NULL;
    TRY(DRIVER(device, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    kcc_status status = graph_capture(device, stream, commands, count, &captured);
    if (status == KCC_OK) status = DRIVER(device, cuGraphInstantiateWithFlags, &ready, captured, 0);
    if (captured) (void)driver.cuGraphDestroy(captured);
    (void)driver.cuStreamDestroy(stream);
    *graph = ready;
    return status;
}
