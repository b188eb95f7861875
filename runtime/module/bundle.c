// Kernels that are built into the program. A device's list of loaded bundles only grows, so a launch finds
// its kernel with no lock.
#include "runtime/module/bundle.h"

struct LoadedBundle {
    LoadedBundle *next;
    const kcc_bundle *bundle;
    uint64_t hash;
    kcc_module *module;    // whose arena holds this
    kcc_kernel *kernels[]; // in the bundle's order
};

static LoadedBundle *loaded_find(LoadedBundle *loaded, const kcc_bundle *bundle) {
    while (loaded && (loaded->bundle != bundle || loaded->hash != bundle->hash)) loaded = loaded->next;
    return loaded;
}

typedef struct Loading {
    const kcc_bundle *bundle;
    kcc_module *module;
    LoadedBundle *loaded;
} Loading;

static kcc_status loading_list_kernels(void *context) {
    Loading *loading = context;
    const kcc_bundle *bundle = loading->bundle;
    LoadedBundle *loaded = loading->loaded = arena_allocate(
        &loading->module->arena, 1, sizeof *loaded + bundle->kernel_count * sizeof(kcc_kernel *));
    *loaded = (LoadedBundle){.bundle = bundle, .hash = bundle->hash, .module = loading->module};
    for (size_t i = 0; i < bundle->kernel_count; i++)
        TRY(kcc_module_kernel(loading->module, bundle->kernels[i], &loaded->kernels[i]));
    return KCC_OK;
}

// Threads may have loaded the same bundle at once. All must use one module, or its variables would differ.
static LoadedBundle *loaded_publish(kcc_device *device, LoadedBundle *loaded) {
    loaded->next = device->bundles;
    LoadedBundle *earlier;
    while (!(earlier = loaded_find(loaded->next, loaded->bundle)))
        if (atomic_compare_exchange_weak(&device->bundles, &loaded->next, loaded)) return loaded;
    kcc_module_free(loaded->module);
    return earlier;
}

static kcc_status bundle_load(const kcc_bundle *bundle, kcc_device *device, LoadedBundle **loaded) {
    TRY(device_check(device));
    Loading loading = {.bundle = bundle};
    kcc_status status = bundle_make_module(bundle, device, &loading.module);
    if (status == KCC_OK) status = error_guard(loading_list_kernels, &loading);
    if (status != KCC_OK) {
        kcc_module_free(loading.module);
        return fail(status, "cannot load the kernels of %s on %s: %s", bundle->name, device->info.id,
                    kcc_last_error());
    }
    *loaded = loaded_publish(device, loading.loaded);
    return KCC_OK;
}

static kcc_status bundle_check(const kcc_bundle *bundle) {
    if (bundle->version == KCC_BUNDLE_VERSION) return KCC_OK;
    return fail(KCC_ERROR_UNAVAILABLE,
                "the embedded kernels have version %d, and this libkcc reads version %d", bundle->version,
                KCC_BUNDLE_VERSION);
}

static kcc_status bundle_require(const kcc_bundle *bundle, kcc_device *device, LoadedBundle **loaded) {
    *loaded = loaded_find(atomic_load_explicit(&device->bundles, memory_order_acquire), bundle);
    return *loaded ? KCC_OK : bundle_load(bundle, device, loaded);
}

static kcc_device *launch_device(const kcc_stream *stream, const kcc_argument *arguments, size_t count) {
    if (stream) return stream->object.device;
    for (size_t i = 0; i < count; i++)
        if (arguments[i].kind == KCC_ARGUMENT_TENSOR && arguments[i].as.tensor)
            return arguments[i].as.tensor->object.device;
    return NULL;
}

kcc_status kcc_bundle_launch(const kcc_bundle *bundle, size_t kernel, kcc_config config,
                             const kcc_argument *arguments, size_t count) {
    REQUIRE(bundle);
    if (count) REQUIRE(arguments);
    TRY(bundle_check(bundle));
    if (kernel >= bundle->kernel_count)
        return fail(KCC_ERROR_NOT_FOUND, "%s has no kernel of index %zu", bundle->name, kernel);
    kcc_device *device = launch_device(config.stream, arguments, count);
    if (!device)
        return fail(
            KCC_ERROR_ARGUMENT,
            "cannot launch '%s': no tensor says on which device; set .stream = kcc_device_stream(device)",
            bundle->kernels[kernel]);
    LoadedBundle *loaded;
    TRY(bundle_require(bundle, device, &loaded));
    return kcc_launch_with(loaded->kernels[kernel], config, arguments, count);
}

static kcc_status bundle_module(const kcc_bundle *bundle, kcc_device *device, kcc_module **module) {
    if (!bundle || !device) return fail(KCC_ERROR_ARGUMENT, "the %s is NULL", bundle ? "device" : "bundle");
    TRY(bundle_check(bundle));
    LoadedBundle *loaded;
    TRY(bundle_require(bundle, device, &loaded));
    *module = loaded->module;
    return KCC_OK;
}

kcc_status kcc_bundle_kernel(const kcc_bundle *bundle, kcc_device *device, const char *name,
                             kcc_kernel **kernel) {
    REQUIRE_RESULT(kernel);
    kcc_module *module;
    TRY(bundle_module(bundle, device, &module));
    return kcc_module_kernel(module, name, kernel);
}

kcc_status kcc_bundle_variable(const kcc_bundle *bundle, kcc_device *device, const char *name,
                               kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    kcc_module *module;
    TRY(bundle_module(bundle, device, &module));
    return kcc_module_variable(module, name, tensor);
}
