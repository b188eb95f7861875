// Reaches into the device to swap its backend.
#include "tests/fuzz/inert.h"

#include "runtime/core/device.h"

enum { MEMORY_BYTES = 1 << 16, ARCH = 90 };

static char nowhere; // the address of all code and of every variable

static kcc_status inert_transfer(kcc_device *device, void *stream, const Copy *copy) {
    (void)device, (void)stream;
    if (copy->to != &nowhere && copy->from != &nowhere) copy_run(copy);
    return KCC_OK;
}

// Copying on the spot spares the stream its thread.
static kcc_status inert_submit(kcc_device *device, void *stream, const Command *command) {
    if (command->kind == COMMAND_COPY) return inert_transfer(device, stream, command->copy);
    return command->kind == COMMAND_LAUNCH ? KCC_OK : cpu_backend.stream_submit(device, stream, command);
}

static kcc_status inert_load(kcc_device *device, const void *image, size_t size, void **code) {
    (void)device;
    *code = &nowhere;
    return ((const char *)image)[size] ? fail(KCC_ERROR_DEVICE, "no NUL follows the image") : KCC_OK;
}

static void inert_unload(kcc_device *device, void *code) { (void)device, (void)code; }

static kcc_status inert_describe(kcc_device *device, void *code, Arena *arena, ImageManifest *manifest) {
    (void)device, (void)code, (void)arena, (void)manifest;
    return KCC_OK;
}

static kcc_status inert_function(kcc_device *device, void *code, Function *function) {
    function->native = code;
    function->max_threads = (uint32_t)device->info.max_block_threads;
    function->max_sized_shared = (uint32_t)device->info.max_shared_bytes;
    return KCC_OK;
}

static kcc_status inert_variable(kcc_device *device, void *code, const char *symbol, void **address) {
    (void)device, (void)symbol;
    *address = code;
    return KCC_OK;
}

void device_make_inert(kcc_device *device) {
    static Backend inert;
    inert = cpu_backend;
    inert.stream_submit = inert_submit;
    inert.stream_transfer = inert_transfer;
    inert.code_load = inert_load;
    inert.code_unload = inert_unload;
    inert.code_describe = inert_describe;
    inert.code_function = inert_function;
    inert.code_variable = inert_variable;
    device->backend = &inert;
    device->is_instrumented = false;
    device->info.is_gpu = true;
    device->info.arch = ARCH;
    device->info.memory_bytes = MEMORY_BYTES;
}
