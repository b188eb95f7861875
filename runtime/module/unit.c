// One image, loaded on a device.
#include "runtime/module/module.h"

#include "runtime/tuner/replay/replayer.h"

static void unit_finish(void *object) {
    Unit *unit = object;
    kcc_module *module = unit->module;
    kcc_device *device = unit->object.device;
    pthread_mutex_lock(&module->lock);
    Unit **link = &module->units;
    while (*link != unit) link = &(*link)->next;
    *link = unit->next;
    for (Variable *variable = module->variables; unit->is_variant && variable; variable = variable->next)
        (void)uses_follow(&variable->writes, NULL);
    pthread_mutex_unlock(&module->lock);
    uses_finish(&unit->uses);
    fault_logs_collect(device); // while the manifest is there to explain them
    if (unit->code) device->backend->code_unload(device, unit->code);
    arena_free(&unit->build.arena);
}

static kcc_status unit_describe(void *context) {
    Unit *unit = context;
    kcc_device *device = unit->object.device;
    return device->backend->code_describe(device, unit->code, &unit->build.arena, &unit->build.manifest);
}

kcc_status unit_address(const Unit *unit, const char *symbol, void **address) {
    kcc_device *device = unit->object.device;
    *address = NULL;
    return *symbol ? device->backend->code_variable(device, unit->code, symbol, address) : KCC_OK;
}

static bool manifest_needs_claim(const ImageManifest *manifest) {
    vec_each (kernel, &manifest->kernels)
        if (kernel->reporting == IMAGE_REPORTS_BY_CHANNEL) return manifest->sites.count;
    return false;
}

static kcc_status unit_open_channel(Unit *unit) {
    kcc_device *device = unit->object.device;
    if (!device->info.is_gpu) return KCC_OK;
    void *address = NULL;
    TRY(unit_address(unit, IMAGE_FAULT_SYMBOL, &address));
    ImageFaultChannel channel = {.module = (uintptr_t)&unit->build.manifest};
    if (manifest_needs_claim(&unit->build.manifest)) {
        TRY(fault_log_open(device, FAULT_LOG_UNIT, &unit->uses.fault_log));
        channel.claim = (uint32_t *)unit->uses.fault_log->port;
        channel.record = unit->uses.fault_log->log->ring;
    }
    return address ? device_poke(device, address, &channel, sizeof channel) : KCC_OK;
}

static kcc_status unit_start(Unit *unit) {
    kcc_device *device = unit->object.device;
    Bytes image = unit->build.image;
    kcc_status status = device->backend->code_load(device, image.data, image.size, &unit->code);
    if (status == KCC_ERROR_MEMORY && replayer_yield(device))
        status = device->backend->code_load(device, image.data, image.size, &unit->code);
    TRY(status);
    return unit->build.is_foreign ? error_guard(unit_describe, unit) : unit_open_channel(unit);
}

kcc_status unit_load(kcc_module *module, Build *build, bool is_variant, Unit **unit) {
    Unit *created = object_create(module->object.device, sizeof *created, unit_finish);
    if (!created) {
        arena_free(&build->arena);
        return fail_memory();
    }
    created->module = module;
    created->build = *build;
    created->is_variant = is_variant;
    created->uses.device = module->object.device;
    *build = (Build){0};
    kcc_status status = unit_start(created);
    pthread_mutex_lock(&module->lock);
    created->next = module->units;
    module->units = created;
    if (status == KCC_OK) status = variables_link(created);
    if (status != KCC_OK) object_release(&created->object);
    pthread_mutex_unlock(&module->lock);
    *unit = status == KCC_OK ? created : NULL;
    return status;
}

kcc_status unit_function(const Unit *unit, const ImageKernel *image, Function *function) {
    kcc_device *device = unit->object.device;
    if (!image->expressions.count && !unit->build.is_foreign)
        return fail(KCC_ERROR_FILE, "the module has no code for kernel '%s'", image->name);
    uint64_t bytes = 0;
    vec_each (slot, &image->slots)
        if ((uint64_t)slot->offset + slot->size > bytes) bytes = (uint64_t)slot->offset + slot->size;
    if (bytes > FUNCTION_MAX_SLOT_BYTES || image->slots.count > FUNCTION_MAX_SLOTS)
        return fail(KCC_ERROR_ARGUMENT,
                    "kernel '%s' has more than %d parameters and extents, or %d bytes of them", image->name,
                    FUNCTION_MAX_SLOTS, FUNCTION_MAX_SLOT_BYTES);
    if (image->expressions.count > FUNCTION_MAX_EXPRESSIONS)
        return fail(KCC_ERROR_ARGUMENT, "the extents of kernel '%s' take more than %d operations",
                    image->name, FUNCTION_MAX_EXPRESSIONS);
    *function = (Function){.image = image, .manifest = &unit->build.manifest, .slot_bytes = (uint32_t)bytes};
    return device->backend->code_function(device, unit->code, function);
}
