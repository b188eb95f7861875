// libNVVM, libdevice and nvJitLink, which load on first need and stay.
#pragma once

#include "nvvm/nvvm.h"
#include "nvvm/writer.h"

#include <nvJitLink.h>
#include <nvvm.h>

// clang-format off
#define NVVM_FUNCTIONS(X)                                                                                    \
    X(nvvmIRVersion) X(nvvmGetErrorString) X(nvvmCreateProgram) X(nvvmDestroyProgram)                        \
    X(nvvmAddModuleToProgram) X(nvvmLazyAddModuleToProgram) X(nvvmVerifyProgram) X(nvvmCompileProgram)       \
    X(nvvmGetCompiledResultSize) X(nvvmGetCompiledResult) X(nvvmGetProgramLogSize) X(nvvmGetProgramLog)
#define LINK_FUNCTIONS(X)                                                                                    \
    X(nvJitLinkCreate) X(nvJitLinkDestroy) X(nvJitLinkAddData) X(nvJitLinkComplete)                          \
    X(nvJitLinkGetLinkedCubinSize) X(nvJitLinkGetLinkedCubin) X(nvJitLinkGetErrorLogSize)                    \
    X(nvJitLinkGetErrorLog)
// clang-format on

typedef struct Libraries {
#define DECLARE(name) __typeof__(name) *(name);
    NVVM_FUNCTIONS(DECLARE)
    LINK_FUNCTIONS(DECLARE)
#undef DECLARE
    const char *libdevice;
    size_t libdevice_size;
    int version[WRITER_VERSION_PARTS];
} Libraries;

// Each fills in its own part. On failure it sets the job's error and returns NULL.
const Libraries *libraries_require_nvvm(NvvmJob *job);
const Libraries *libraries_require_linker(NvvmJob *job);

bool libraries_are_open(bool with_linker);
