// Loads NVRTC from the toolkit.
#include "bench/nvrtc.h"

#include <dlfcn.h>
#include <stdlib.h>

Nvrtc nvrtc_open(Bench *bench) {
    const char *toolkit = getenv("CUDA_PATH");
    Nvrtc nvrtc = {.arena = &bench->arena, .toolkit = toolkit ? toolkit : BENCH_CUDA_ROOT};
    void *library = dlopen(arena_format(nvrtc.arena, "%s/lib64/libnvrtc.so", nvrtc.toolkit), RTLD_LAZY);
    if (!library) return nvrtc;
    nvrtc.create = dlsym(library, "nvrtcCreateProgram");
    nvrtc.compile = dlsym(library, "nvrtcCompileProgram");
    nvrtc.cubin_size = dlsym(library, "nvrtcGetCUBINSize");
    nvrtc.cubin = dlsym(library, "nvrtcGetCUBIN");
    nvrtc.destroy = dlsym(library, "nvrtcDestroyProgram");
    return nvrtc;
}

void nvrtc_compile(const Nvrtc *nvrtc, const char *path, const char *source, const char *arch_flag,
                   char **cubin) {
    const char *options[] = {arch_flag, "--no-cache", "-DINFINITY=__int_as_float(0x7f800000)",
                             arena_format(nvrtc->arena, "-I%s/include", nvrtc->toolkit),
                             arena_format(nvrtc->arena, "-I%s/include/cccl", nvrtc->toolkit)};
    void *program;
    size_t size;
    if (nvrtc->create(&program, source, path, 0, NULL, NULL) ||
        nvrtc->compile(program, COUNT_OF(options), options) ||
        (cubin && (nvrtc->cubin_size(program, &size) ||
                   nvrtc->cubin(program, *cubin = arena_allocate(nvrtc->arena, size, 1)))))
        errx(1, "NVRTC cannot compile %s", path);
    nvrtc->destroy(&program);
}
