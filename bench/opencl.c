#include "bench/opencl.h"
#include "support/file.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// OpenCL is a peer, not a dependency, so its few calls and constants are declared here.
enum { PLATFORM_NAME = 0x902, PLATFORM_VERSION = 0x901, DEVICE_TYPE_CPU = 2, MEM_USE_HOST_PTR = 8 };

#define OPENCL_FUNCTIONS(X)                                                                                  \
    X(int, GetPlatformIDs, unsigned, void **, unsigned *)                                                    \
    X(int, GetPlatformInfo, void *, unsigned, size_t, void *, size_t *)                                      \
    X(int, GetDeviceIDs, void *, uint64_t, unsigned, void **, unsigned *)                                    \
    X(void *, CreateContext, void *, unsigned, void **, void *, void *, int *)                               \
    X(void *, CreateCommandQueue, void *, void *, uint64_t, int *)                                           \
    X(void *, CreateProgramWithSource, void *, unsigned, const char **, const size_t *, int *)               \
    X(int, BuildProgram, void *, unsigned, void **, const char *, void *, void *)                            \
    X(void *, CreateKernel, void *, const char *, int *)                                                     \
    X(void *, CreateBuffer, void *, uint64_t, size_t, void *, int *)                                         \
    X(int, SetKernelArg, void *, unsigned, size_t, const void *)                                             \
    X(int, EnqueueNDRangeKernel, void *, void *, unsigned, size_t *, size_t *, size_t *, unsigned, void *,   \
      void *)                                                                                                \
    X(int, Finish, void *)                                                                                   \
    X(int, ReleaseMemObject, void *)                                                                         \
    X(int, ReleaseKernel, void *)                                                                            \
    X(int, ReleaseProgram, void *)                                                                           \
    X(int, ReleaseCommandQueue, void *)                                                                      \
    X(int, ReleaseContext, void *)

#define DECLARE(Result, name, ...) Result (*name)(__VA_ARGS__);
#define RESOLVE(Result, name, ...) opencl->name = dlsym(library, "cl" #name);
#define REQUIRE(holds) ((holds) ? (void)0 : errx(1, "%s:%d: an OpenCL call failed", __FILE__, __LINE__))

struct OpenCl {
    OPENCL_FUNCTIONS(DECLARE)
    Bench *bench;
    void *device, *context, *queue, *program, *kernel, *buffers[MAX_OPERANDS];
};

static void *platform_find(const OpenCl *opencl) {
    void *platforms[16];
    unsigned count;
    if (opencl->GetPlatformIDs(COUNT_OF(platforms), platforms, &count)) return NULL;
    for (unsigned i = 0; i < count && i < COUNT_OF(platforms); i++) {
        char text[512];
        REQUIRE(!opencl->GetPlatformInfo(platforms[i], PLATFORM_NAME, sizeof text, text, NULL));
        if (strcmp(text, "Portable Computing Language") != 0) continue;
        REQUIRE(!opencl->GetPlatformInfo(platforms[i], PLATFORM_VERSION, sizeof text, text, NULL));
        puts(text);
        return platforms[i];
    }
    return NULL;
}

OpenCl *opencl_open(Bench *bench) {
    setenv("POCL_KERNEL_CACHE", "0", true);
    setenv("POCL_CACHE_DIR", arena_format(&bench->arena, "%s/pocl", bench->scratch), true);
    void *library = dlopen("libOpenCL.so.1", RTLD_LAZY);
    if (!library) return NULL;
    OpenCl *opencl = arena_new(&bench->arena, OpenCl);
    opencl->bench = bench;
    OPENCL_FUNCTIONS(RESOLVE)
    void *platform = platform_find(opencl);
    if (!platform) return NULL;
    REQUIRE(!opencl->GetDeviceIDs(platform, DEVICE_TYPE_CPU, 1, &opencl->device, NULL));
    REQUIRE(opencl->context = opencl->CreateContext(NULL, 1, &opencl->device, NULL, NULL, NULL));
    REQUIRE(opencl->queue = opencl->CreateCommandQueue(opencl->context, opencl->device, 0, NULL));
    return opencl;
}

void opencl_close(OpenCl *opencl) {
    opencl->ReleaseCommandQueue(opencl->queue);
    opencl->ReleaseContext(opencl->context);
}

static void operand_bind(OpenCl *opencl, const Workload *workload, unsigned index) {
    const Operand *operand = &workload->problem.operands[index];
    const kcc_tensor *tensor = workload->tuned.of[index];
    if (tensor) {
        void **buffer = &opencl->buffers[index];
        REQUIRE(*buffer = opencl->CreateBuffer(opencl->context, MEM_USE_HOST_PTR, kcc_tensor_bytes(tensor),
                                               kcc_tensor_data(tensor), NULL));
        REQUIRE(!opencl->SetKernelArg(opencl->kernel, index, sizeof *buffer, (void *)buffer));
    } else if (operand->type == KCC_I32) {
        REQUIRE(!opencl->SetKernelArg(opencl->kernel, index, sizeof(int), &(int){(int)operand->value}));
    } else {
        REQUIRE(!opencl->SetKernelArg(opencl->kernel, index, sizeof(float), &(float){(float)operand->value}));
    }
}

void opencl_build(OpenCl *opencl, const char *name, const Workload *workload) {
    const char *path = bench_path(opencl->bench, "share/bench/%s.cl", name);
    Text text = {.arena = &opencl->bench->arena};
    if (!file_read(AT_FDCWD, path, &text)) err(1, "%s", path);
    const char *source = text_string(&text);
    REQUIRE(opencl->program = opencl->CreateProgramWithSource(opencl->context, 1, &source, NULL, NULL));
    if (opencl->BuildProgram(opencl->program, 1, &opencl->device, "", NULL, NULL))
        errx(1, "PoCL cannot compile %s", path);
    REQUIRE(opencl->kernel = opencl->CreateKernel(opencl->program, name, NULL));
    for (unsigned i = 0; i < MAX_OPERANDS && workload->problem.operands[i].role != ROLE_END; i++)
        operand_bind(opencl, workload, i);
}

void opencl_run(OpenCl *opencl, const Workload *workload) {
    size_t threads[3], block[3];
    kcc_config config = problem_config(&workload->problem);
    for (int axis = 0; axis < 3; axis++) {
        block[axis] = (size_t)config.block[axis];
        threads[axis] = block[axis] * (size_t)config.grid[axis];
    }
    REQUIRE(
        !opencl->EnqueueNDRangeKernel(opencl->queue, opencl->kernel, 3, NULL, threads, block, 0, NULL, NULL));
    REQUIRE(!opencl->Finish(opencl->queue));
}

void opencl_release(OpenCl *opencl) {
    for (void **buffer = opencl->buffers; buffer < opencl->buffers + MAX_OPERANDS; buffer++) {
        if (*buffer) opencl->ReleaseMemObject(*buffer);
        *buffer = NULL;
    }
    opencl->ReleaseKernel(opencl->kernel);
    opencl->ReleaseProgram(opencl->program);
}
