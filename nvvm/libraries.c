// Loads NVIDIA's libraries. One that fails to load is tried afresh next time.
#include "nvvm/libraries.h"
#include "nvvm/toolkit.h"
#include "support/exit_guard.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESOLVE(name) &&(loaded.name = symbol_find(library, #name))

static Libraries loaded;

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

static bool linker_open(const Toolkit *toolkit) {
    void *library = dlopen(toolkit->jit_link, RTLD_LAZY | RTLD_LOCAL);
    return library LINK_FUNCTIONS(RESOLVE);
}

// Its part of `loaded` is complete once it is open.
typedef struct Library {
    bool (*open)(const Toolkit *toolkit);
    pthread_mutex_t lock;
    atomic_bool is_open;
} Library;

static Library nvvm = {nvvm_open, PTHREAD_MUTEX_INITIALIZER, false};
static Library linker = {linker_open, PTHREAD_MUTEX_INITIALIZER, false};

static const Libraries *library_require(NvvmJob *job, Library *library) {
    if (library->is_open) return &loaded;
    Toolkit toolkit;
    job->error = toolkit_find(job->arena, job->library_folder, &toolkit);
    if (!job->error && library == &linker && !toolkit.jit_link)
        job->error = arena_format(job->arena, "a cubin needs nvJitLink, which the CUDA toolkit of %s lacks",
                                  toolkit.nvvm);
    if (job->error) return NULL;
    pthread_mutex_lock(&library->lock);
    bool opened = library->is_open || library->open(&toolkit);
    if (opened && !atomic_exchange(&library->is_open, true)) exit_guard_watch();
    pthread_mutex_unlock(&library->lock);
    if (opened) return &loaded;
    const char *reason = dlerror();
    job->error =
        arena_format(job->arena, "cannot load the CUDA toolkit: %s", reason ? reason : toolkit.libdevice);
    return NULL;
}

const Libraries *libraries_require_nvvm(NvvmJob *job) { return library_require(job, &nvvm); }
const Libraries *libraries_require_linker(NvvmJob *job) { return library_require(job, &linker); }

bool libraries_are_open(bool with_linker) { return nvvm.is_open && (!with_linker || linker.is_open); }
