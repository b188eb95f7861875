// Drives libNVVM and nvJitLink. A library that fails to load is tried afresh next time.
#include "nvvm/ending.h"
#include "nvvm/nvvm.h"
#include "nvvm/toolkit.h"
#include "nvvm/writer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <nvJitLink.h>
#include <nvvm.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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

#define DECLARE(name) __typeof__(name) *(name);
#define RESOLVE(name) &&(loaded.name = symbol_find(library, #name))

// Each part is complete once its flag is set.
static struct {
    pthread_mutex_t lock;
    bool has_nvvm, has_linker;
    NVVM_FUNCTIONS(DECLARE)
    LINK_FUNCTIONS(DECLARE)
    const char *libdevice;
    size_t libdevice_size;
    int version[WRITER_VERSION_PARTS];
} loaded = {.lock = PTHREAD_MUTEX_INITIALIZER};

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
    pthread_mutex_lock(&loaded.lock);
    bool opened = *is_open || opener(&toolkit);
    if (opened && !__atomic_exchange_n(is_open, true, __ATOMIC_RELEASE)) ending_watch();
    pthread_mutex_unlock(&loaded.lock);
    if (opened) return true;
    const char *reason = dlerror();
    job->error =
        arena_format(job->arena, "cannot load the CUDA toolkit: %s", reason ? reason : toolkit.libdevice);
    return false;
}

NvvmStatus nvvm_write(NvvmJob *job, LLVMModuleRef module, Text *text) {
    if (!library_require(job, &loaded.has_nvvm, nvvm_open)) return NVVM_MISSING;
    job->error = writer_write(text, module, loaded.version, job->arch);
    return job->error ? NVVM_REFUSED : NVVM_DONE;
}

// One use of a library. Its steps run under their own arena_try, so that the handle is freed even without
// memory.
typedef struct Run {
    NvvmJob *job;
    const Text *input;
    Text *output;
    NvvmStatus status;
    nvvmProgram program;
    nvJitLinkHandle linker;
} Run;

static void run_fail(Run *run, const char *library, char *log) {
    size_t length = strlen(log);
    while (length && log[length - 1] == '\n') log[--length] = 0;
    run->status = NVVM_REFUSED;
    run->job->error = arena_format(run->job->arena, "%s: %s", library, log);
}

static const char *arch_name(const NvvmJob *job, const char *prefix) {
    return arena_format(job->arena, "%s_%u%.1s", prefix, job->arch, &job->arch_suffix);
}

static void run_refuse_arch(Run *run, const char *library) {
    NvvmJob *job = run->job;
    const char *advice = job->arch < 75 ? "; GPUs before sm_75 need CUDA 12: set CUDA_PATH to such a toolkit"
                         : job->arch >= 100 ? "; a newer toolkit may"
                                            : "";
    run->status = NVVM_REFUSED;
    job->error = arena_format(job->arena, "the CUDA toolkit's %s does not support %s%s", library,
                              arch_name(job, "sm"), advice);
}

static nvvmResult program_build(Run *run) {
    NvvmJob *job = run->job;
    // The front end has fused what it may.
    const char *options[] = {arch_name(job, "-arch=compute"),
                             job->optimize ? "-opt=3" : "-opt=0",
                             job->fast_math ? "-fma=1" : "-fma=0",
                             "-ftz=1",
                             "-prec-div=0",
                             "-prec-sqrt=0"};
    int count = (int)COUNT_OF(options) - (job->fast_math ? 0 : 3);
    nvvmResult result =
        loaded.nvvmAddModuleToProgram(run->program, run->input->data, run->input->length, "kcc");
    if (!result && job->verify) result = loaded.nvvmVerifyProgram(run->program, count, options);
    if (!result && job->uses_libdevice)
        result = loaded.nvvmLazyAddModuleToProgram(run->program, loaded.libdevice, loaded.libdevice_size,
                                                   "libdevice");
    return result ? result : loaded.nvvmCompileProgram(run->program, count, options);
}

static void program_run(void *context) {
    Run *run = context;
    nvvmResult result = program_build(run);
    if (result == NVVM_ERROR_OUT_OF_MEMORY) arena_exhausted();
    size_t size = 0;
    (result ? loaded.nvvmGetProgramLogSize : loaded.nvvmGetCompiledResultSize)(run->program, &size);
    char *text = arena_array(run->job->arena, char, size + 1);
    (result ? loaded.nvvmGetProgramLog : loaded.nvvmGetCompiledResult)(run->program, text);
    if (result == NVVM_ERROR_INVALID_OPTION)
        run_refuse_arch(run, "libNVVM");
    else if (result)
        run_fail(run, loaded.nvvmGetErrorString(result), text);
    else
        text_add(run->output, text);
}

NvvmStatus nvvm_compile(NvvmJob *job, const Text *text, Text *ptx) {
    if (!library_require(job, &loaded.has_nvvm, nvvm_open)) return NVVM_MISSING;
    Run run = {.job = job, .input = text, .output = ptx};
    if (loaded.nvvmCreateProgram(&run.program)) arena_exhausted();
    bool finished = arena_try(program_run, &run);
    loaded.nvvmDestroyProgram(&run.program);
    if (!finished) arena_exhausted();
    return run.status;
}

static nvJitLinkResult linker_create(Run *run) {
    NvvmJob *job = run->job;
    const char *options[4] = {arch_name(job, "-arch=sm")};
    uint32_t count = 1;
    if (!job->optimize) options[count++] = "-O0";
    if (job->line_tables) options[count++] = "-lineinfo";
    options[count++] = "-no-cache"; // kcc has its own; older libraries have neither a cache nor the option
    nvJitLinkResult result = loaded.nvJitLinkCreate(&run->linker, count, options);
    if (result != NVJITLINK_ERROR_UNRECOGNIZED_OPTION) return result;
    if (run->linker) loaded.nvJitLinkDestroy(&run->linker);
    return loaded.nvJitLinkCreate(&run->linker, count - 1, options);
}

static void linker_run(void *context) {
    Run *run = context;
    if (linker_create(run)) {
        run_refuse_arch(run, "nvJitLink");
        return;
    }
    size_t size = 0;
    if (loaded.nvJitLinkAddData(run->linker, NVJITLINK_INPUT_PTX, run->input->data, run->input->length + 1,
                                "kcc") ||
        loaded.nvJitLinkComplete(run->linker) || loaded.nvJitLinkGetLinkedCubinSize(run->linker, &size)) {
        loaded.nvJitLinkGetErrorLogSize(run->linker, &size);
        char *log = arena_array(run->job->arena, char, size + 1);
        loaded.nvJitLinkGetErrorLog(run->linker, log);
        run_fail(run, "the PTX does not assemble", log);
        return;
    }
    char *cubin = arena_array(run->job->arena, char, size);
    loaded.nvJitLinkGetLinkedCubin(run->linker, cubin);
    text_append(run->output, cubin, size);
}

NvvmStatus nvvm_assemble(NvvmJob *job, const Text *ptx, Text *cubin) {
    if (!library_require(job, &loaded.has_linker, linker_open)) return NVVM_MISSING;
    Run run = {.job = job, .input = ptx, .output = cubin};
    bool finished = arena_try(linker_run, &run);
    if (run.linker) loaded.nvJitLinkDestroy(&run.linker);
    if (!finished) arena_exhausted();
    return run.status;
}
