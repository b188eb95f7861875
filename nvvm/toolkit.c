// Looks for the toolkit's files.
#include "nvvm/toolkit.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NVIDIA's installer, its wheels and Debian's packages each have their own layout.
static const char *const library_folders[] = {"nvvm/lib64", "lib64", "lib", "lib/x86_64-linux-gnu", NULL};
static const char *const libdevice_folders[] = {"nvvm/libdevice", "lib/nvidia-cuda-toolkit/libdevice", NULL};

static const char *file_find(Arena *arena, const char *root, const char *const *folders,
                             const char *const *names) {
    for (; *folders; folders++)
        for (const char *const *name = names; *name; name++) {
            const char *path = arena_format(arena, "%s/%s/%s", root, *folders, *name);
            if (access(path, R_OK) == 0) return path;
        }
    return NULL;
}

static bool toolkit_try(Arena *arena, const char *root, Toolkit *toolkit) {
    static const char *const libdevice[] = {"libdevice.10.bc", NULL};
    static const char *const nvvm[] = {"libnvvm.so.4", "libnvvm.so", NULL};
    static const char *const jit_link[] = {"libnvJitLink.so.13", "libnvJitLink.so.12", "libnvJitLink.so",
                                           NULL};
    *toolkit = (Toolkit){.libdevice = root ? file_find(arena, root, libdevice_folders, libdevice) : NULL};
    if (toolkit->libdevice) toolkit->nvvm = file_find(arena, root, library_folders, nvvm);
    if (toolkit->nvvm) toolkit->jit_link = file_find(arena, root, library_folders, jit_link);
    if (toolkit->nvvm) toolkit->headers = arena_format(arena, "%s/include", root);
    return toolkit->nvvm;
}

static const char *root_beside_nvcc(Arena *arena) {
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        size_t length = strcspn(folder, ":");
        const char *nvcc = arena_format(arena, "%.*s/nvcc", (int)length, folder);
        char real[PATH_MAX];
        if (folder[0] == '/' && access(nvcc, X_OK) == 0 && realpath(nvcc, real))
            return arena_format(arena, "%.*s/..", (int)(strrchr(real, '/') - real), real);
        folder += length + (folder[length] != 0);
    }
    return NULL;
}

const char *toolkit_find(Arena *arena, const char *library_folder, Toolkit *toolkit) {
    static const char *const settings[] = {"CUDA_PATH", "CUDA_HOME"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *root = getenv(settings[i]);
        if (!root || !*root) continue;
        if (toolkit_try(arena, root, toolkit)) return NULL;
        return arena_format(arena, "%s is '%s', but that holds no CUDA toolkit with libNVVM and libdevice",
                            settings[i], root);
    }
    const char *roots[] = {arena_format(arena, "%s/kcc/cuda", library_folder), root_beside_nvcc(arena),
                           "/usr/local/cuda", "/opt/cuda"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (toolkit_try(arena, roots[i], toolkit)) return NULL;
    return "no CUDA toolkit was found, and compiling for a GPU needs its libNVVM: install one, or set "
           "CUDA_PATH to its folder";
}
