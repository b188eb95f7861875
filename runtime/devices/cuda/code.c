// PTX and cubins on a GPU.
#include "runtime/devices/cuda/gpu.h"

#include <elf.h>
#include <string.h>

static kcc_status code_refuse(kcc_device *device, CUresult result, const char *image, bool is_cubin,
                              const char *log) {
    const char *version = is_cubin ? NULL : strstr(image, ".version ");
    int major = driver.version / 1000, minor = driver.version % 1000 / 10;
    switch (result) {
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        version = version ? version + strlen(".version ") : "?";
        return fail(KCC_ERROR_UNAVAILABLE,
                    "the PTX has version %.*s, which is too new for a driver of CUDA %d.%d: load a cubin or "
                    "the source, or update the driver",
                    (int)strcspn(version, " \t\r\n"), version, major, minor);
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
        return fail(KCC_ERROR_FILE, "the image is no code for sm_%d that a driver of CUDA %d.%d can load%s%s",
                    device->info.arch, major, minor, *log ? ":\n" : "", log);
    default: return driver_check(device, result, "loading a module");
    }
}

kcc_status gpu_code_load(kcc_device *device, const void *image, size_t size, void **code) {
    EXIT_GUARD_HOLD(); // the driver loads a compiler for PTX
    GPU_ENTER(device);
    char log[2048] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, gpu_pointer(sizeof log)};
    CUmodule module = NULL;
    CUresult result = driver.cuModuleLoadDataEx(&module, image, COUNT_OF(options), options, values);
    if (result != CUDA_SUCCESS)
        return code_refuse(device, result, image, size >= SELFMAG && !memcmp(image, ELFMAG, SELFMAG), log);
    *code = module;
    return KCC_OK;
}

void gpu_code_unload(kcc_device *device, void *code) {
    GPU_ENTER(device);
    (void)driver.cuModuleUnload(code);
}

static kcc_status function_describe(kcc_device *device, CUfunction function, Arena *arena,
                                    ImageKernel *kernel) {
    const char *name = NULL;
    TRY(DRIVER(device, cuFuncLoad, function));
    TRY(DRIVER(device, cuFuncGetName, &name, function));
    name = arena_string(arena, name, strlen(name));
    *kernel = (ImageKernel){.name = name, .symbol = name, .entry = name, .instance = "", .explanation = ""};
    size_t offset = 0, size = 0;
    // The driver tells the count only by refusing an index.
    for (uint32_t i = 0; driver.cuFuncGetParamInfo(function, i, &offset, &size) == CUDA_SUCCESS; i++) {
        ImageType type = {IMAGE_VOID, 1, (uint32_t)size, .name = arena_format(arena, "%zu-byte", size)};
        vec_push(arena, &kernel->parameters,
                 (ImageParameter){.name = arena_format(arena, "argument %u", i + 1), .type = type});
        vec_push(arena, &kernel->slots,
                 (ImageSlot){.kind = IMAGE_SLOT_ARGUMENT,
                             .parameter = i,
                             .offset = (uint32_t)offset,
                             .size = (uint32_t)size});
    }
    return KCC_OK;
}

kcc_status gpu_code_describe(kcc_device *device, void *code, Arena *arena, ImageManifest *manifest) {
    GPU_ENTER(device);
    if (driver.version < DRIVER_DESCRIBING_VERSION)
        return fail(KCC_ERROR_UNAVAILABLE,
                    "code from another compiler needs a driver for CUDA 12.4 or later");
    unsigned count = 0;
    TRY(DRIVER(device, cuModuleGetFunctionCount, &count, code));
    CUfunction *functions = arena_array(arena, CUfunction, count);
    if (count) TRY(DRIVER(device, cuModuleEnumerateFunctions, functions, count, code));
    for (unsigned i = 0; i < count; i++) {
        vec_push(arena, &manifest->kernels, (ImageKernel){0});
        TRY(function_describe(device, functions[i], arena, &vec_last(&manifest->kernels)));
    }
    return KCC_OK;
}

kcc_status gpu_code_function(kcc_device *device, void *code, Function *function) {
    GPU_ENTER(device);
    CUfunction found = NULL;
    int threads = 0, fixed_shared = 0;
    TRY(DRIVER(device, cuModuleGetFunction, &found, code, function->image->entry));
    TRY(DRIVER(device, cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, found));
    TRY(DRIVER(device, cuFuncGetAttribute, &fixed_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, found));
    TRY(DRIVER(device, cuFuncGetAttribute, &function->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, found));
    TRY(DRIVER(device, cuFuncGetAttribute, &function->local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
               found));
    function->native = found;
    function->max_threads = (uint32_t)threads;
    function->max_sized_shared = (uint32_t)device->info.max_shared_bytes - (uint32_t)fixed_shared;
    // This only permits: each launch still takes no more than it asks for.
    return DRIVER(device, cuFuncSetAttribute, found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  (int)function->max_sized_shared);
}

kcc_status gpu_code_variable(kcc_device *device, void *code, const char *symbol, void **address) {
    GPU_ENTER(device);
    CUdeviceptr found = 0;
    CUresult result = driver.cuModuleGetGlobal(&found, NULL, code, symbol);
    *address = result == CUDA_SUCCESS ? gpu_pointer(found) : NULL;
    return result == CUDA_ERROR_NOT_FOUND ? KCC_OK : driver_check(device, result, "cuModuleGetGlobal");
}

kcc_status gpu_resident_blocks(kcc_device *device, const Dispatch *dispatch, int64_t *blocks) {
    GPU_ENTER(device);
    int each = 0, threads = (int)dispatch_block_threads(dispatch);
    TRY(DRIVER(device, cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, dispatch->function->native,
               threads, dispatch->sized_shared));
    *blocks = (int64_t)each * device->info.processors;
    return KCC_OK;
}
