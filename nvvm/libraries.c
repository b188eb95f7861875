// Loads NVIDIA's libraries. One that fails to load is tried afresh next time.
#include "nvvm/libraries.h"
#include "nvvm/toolkit.h"
#include "support/exit_guard.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESOLVE(name) &&(loaded.name = symbol_find(library, #name))

static Libraries loaded;

// Each part of `loaded` is complete once its flag is set.
static struct {
    pthread_mutex_t lock;
    bool has_nvvm, has_linker;
} loading = {.lock = PTHREAD_MUTEX_INITIALIZER};

// Early nvJitLinks have only versioned names. Nothing here allocates, since the lock is held.
static void *symbol_find(void *library, const char *name) {
    char versioned[64];
    (void)snprintf(versioned, sizeof versioned, "__%s_12_0", name);
    void *symbol = dlsym(library, name);
    return symbol ? symbol : dlsym(library, versioned);
}

static bool libdevice_map(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    struct stat status;
    void *bytes = fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    close(file);
    if (bytes == MAP_FAILED) return false;
    loaded.libdevice = bytes;
    loaded.libdevice_size = (size_t)status.st_size;
    return true;
}

static bool nvvm_open(const Toolkit *toolkit) {
    void *library = dlopen(toolkit->nvvm, RTLD_LAZY | RTLD_LOCAL);
    if (!(library NVVM_FUNCTIONS(RESOLVE))) return false;
    loaded.nvvmIRVersion(&loaded.version[0], &loaded.version[1], &loaded.version[2], &loaded.version[3]);
    return libdevice_map(toolkit->libdevice);
}

// Each assembly takes some 8 MB and frees it, and glibc would return those pages and fault them in again
// every time. Having once freed a block this large, it keeps twice as much (mallopt(3), on the dynamic
// threshold).
static void heap_retain(void) {
    void *volatile block = malloc(16 << 20);
    free(block);
}

static bool linker_open(const Toolkit *toolkit) {
    heap_retain();
    void *library = dlopen(toolkit->jit_link, RTLD_LAZY | RTLD_LOCAL);
    return library LINK_FUNCTIONS(RESOLVE);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the atomic store writes it
static bool library_require(NvvmJob *job, bool *is_open, bool (*opener)(const Toolkit *toolkit)) {
    if (__atomic_load_n(is_open, __ATOMIC_ACQUIRE)) return true;
    Toolkit toolkit;
    job->error = toolkit_find(job->arena, job->library_folder, &toolkit);
    if (!job->error && opener == linker_open && !toolkit.jit_link)
        job->error = arena_format(job->arena, "a cubin needs nvJitLink, which the CUDA toolkit of %s lacks",
                                  toolkit.nvvm);
    if (job->error) return false;
    pthread_mutex_lock(&loading.lock);
    bool opened = *is_open || opener(&toolkit);
    if (opened && !__atomic_exchange_n(is_open, true, __ATOMIC_RELEASE)) exit_guard_watch();
    pthread_mutex_unlock(&loading.lock);
    if (opened) return true;
    const char *reason = dlerror();
    job->error =
        arena_format(job->arena, "cannot load the CUDA toolkit: %s", reason ? reason : toolkit.libdevice);
    return false;
}

const Libraries *libraries_require_nvvm(NvvmJob *job) {
    return library_require(job, &loading.has_nvvm, nvvm_open) ? &loaded : NULL;
}

const Libraries *libraries_require_linker(NvvmJob *job) {
    return library_require(job, &loading.has_linker, linker_open) ? &loaded : NULL;
}
