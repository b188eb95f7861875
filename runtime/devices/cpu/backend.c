// The cpu device: its code, and the table of its backend.
#include "runtime/core/compiler.h"
#include "runtime/devices/cpu/cpu.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A cooperative launch's limit should not depend on how few cores there are.
enum { LEAST_RESIDENT_BLOCKS = 32 };

static void processor_name(char *name, size_t size) {
    static const char label[] = "model name\t: ";
    (void)snprintf(name, size, "host processor");
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0) continue;
        (void)snprintf(name, size, "%.*s", (int)strcspn(line + strlen(label), "\n"), line + strlen(label));
        break;
    }
    if (file) (void)fclose(file);
}

void cpu_describe(kcc_device_info *info) {
    *info = (kcc_device_info){.id = "cpu",
                              .processors = system_cores(),
                              .warp_size = CPU_WARP_SIZE,
                              .max_block_threads = CPU_MAX_BLOCK_THREADS,
                              .max_shared_bytes = CPU_MAX_SHARED_BYTES,
                              .memory_bytes = system_memory()};
    processor_name(info->name, sizeof info->name);
}

static kcc_status cpu_open(kcc_device *device, int index) {
    (void)index;
    cpu_describe(&device->info);
    if (device->is_instrumented) memcpy(device->info.id, "check", sizeof "check");
    CpuDevice *cpu = device->native = malloc(sizeof *cpu);
    if (!cpu) return fail_memory();
    *cpu = (CpuDevice){.workers = {.capacity = device->info.processors - 1,
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .work_came = PTHREAD_COND_INITIALIZER,
                                   .helper_left = PTHREAD_COND_INITIALIZER},
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    return KCC_OK;
}

static void cpu_close(kcc_device *device) {
    workers_stop(&cpu_of(device)->workers);
    free(device->native);
}

static kcc_status cpu_enable_peer(kcc_device *device, kcc_device *peer) {
    (void)device, (void)peer;
    return KCC_OK;
}

static kcc_status cpu_memory_left(kcc_device *device, size_t *bytes) {
    (void)device;
    *bytes = (size_t)sysconf(_SC_AVPHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return KCC_OK;
}

static kcc_status cpu_memory_trim(kcc_device *device) {
    (void)device;
    malloc_trim(0);
    return KCC_OK;
}

static kcc_status cpu_memory_locate(kcc_device *device, const void *address, kcc_memory *memory) {
    (void)device, (void)address;
    *memory = KCC_MEMORY_DEVICE;
    return KCC_OK;
}

static kcc_status cpu_block_allocate(kcc_device *device, MemoryBlock *block) {
    (void)device;
    block->base = malloc(block->size);
    return block->base ? KCC_OK : fail_memory();
}

static void cpu_block_free(kcc_device *device, const MemoryBlock *block) {
    (void)device;
    free(block->base);
}

static kcc_status cpu_stream_accept(kcc_device *device, void *stream) {
    (void)stream;
    return fail(KCC_ERROR_UNAVAILABLE, "%s has no native streams to wrap", device->info.id);
}

static kcc_status cpu_stream_transfer(kcc_device *device, void *stream, const Copy *copy) {
    TRY(cpu_stream_sync(device, stream));
    copy_run(copy);
    return KCC_OK;
}

static kcc_status cpu_graph_create(kcc_device *device, const Command *const *commands, size_t count,
                                   void **graph) {
    (void)device;
    CpuGraph *created = *graph = malloc(sizeof *created);
    if (!created) return fail_memory();
    *created = (CpuGraph){commands, count};
    return KCC_OK;
}

static void cpu_graph_destroy(kcc_device *device, void *graph) {
    (void)device;
    free(graph);
}

static kcc_status cpu_code_load(kcc_device *device, const void *image, size_t size, void **code) {
    (void)device;
    const Compiler *compiler = NULL;
    TRY(compiler_require(true, &compiler));
    char message[COMPILER_MESSAGE_SIZE];
    *code = compiler->load(image, size, message);
    if (*code) return KCC_OK;
    return *message ? fail(KCC_ERROR_UNAVAILABLE, "cannot load the module: %s", message) : fail_memory();
}

// Where there is code, the compiler has loaded.
static const Compiler *code_compiler(void) { return compiler_open(&(const char *){NULL}); }

static void cpu_code_unload(kcc_device *device, void *code) {
    (void)device;
    code_compiler()->unload(code);
}

static kcc_status cpu_code_variable(kcc_device *device, void *code, const char *symbol, void **address) {
    (void)device;
    return code_compiler()->find(code, symbol, address) ? KCC_OK : fail_memory();
}

static kcc_status cpu_code_function(kcc_device *device, void *code, Function *function) {
    const ImageKernel *image = function->image;
    if (image->fixed_shared_bytes > CPU_MAX_SHARED_BYTES)
        return fail(KCC_ERROR_ARGUMENT, "kernel '%s' needs %u bytes of shared memory, but the device has %d",
                    image->name, image->fixed_shared_bytes, CPU_MAX_SHARED_BYTES);
    TRY(cpu_code_variable(device, code, image->entry, &function->native));
    function->max_threads = image->max_threads && image->max_threads < CPU_MAX_BLOCK_THREADS
                                ? image->max_threads
                                : CPU_MAX_BLOCK_THREADS;
    function->max_sized_shared = CPU_MAX_SHARED_BYTES - image->fixed_shared_bytes;
    return function->native ? KCC_OK
                            : fail(KCC_ERROR_FILE, "the module has no code for kernel '%s'", image->name);
}

static kcc_status cpu_resident_blocks(kcc_device *device, const Dispatch *dispatch, int64_t *blocks) {
    (void)dispatch;
    *blocks =
        device->info.processors > LEAST_RESIDENT_BLOCKS ? device->info.processors : LEAST_RESIDENT_BLOCKS;
    return KCC_OK;
}

// Only kcc makes code for the cpu, so there is no `code_describe`.
const Backend cpu_backend = {
    .open = cpu_open,
    .close = cpu_close,
    .enable_peer = cpu_enable_peer,
    .memory_left = cpu_memory_left,
    .memory_trim = cpu_memory_trim,
    .memory_allocate = cpu_memory_allocate,
    .memory_free = cpu_memory_free,
    .memory_locate = cpu_memory_locate,
    .block_allocate = cpu_block_allocate,
    .block_free = cpu_block_free,
    .stream_create = cpu_stream_create,
    .stream_destroy = cpu_stream_destroy,
    .stream_retire = cpu_stream_retire,
    .stream_accept = cpu_stream_accept,
    .stream_submit = cpu_stream_submit,
    .stream_sync = cpu_stream_sync,
    .stream_transfer = cpu_stream_transfer,
    .event_create = cpu_event_create,
    .event_destroy = cpu_event_destroy,
    .event_query = cpu_event_query,
    .event_elapsed = cpu_event_elapsed,
    .graph_create = cpu_graph_create,
    .graph_destroy = cpu_graph_destroy,
    .code_load = cpu_code_load,
    .code_unload = cpu_code_unload,
    .code_function = cpu_code_function,
    .code_variable = cpu_code_variable,
    .resident_blocks = cpu_resident_blocks,
};
