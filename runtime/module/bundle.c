// Kernels that are built into the program. A device's list of loaded bundles only grows, so a launch finds
// its kernel with no lock.
#include "runtime/module/bundle.h"

#include <string.h>

typedef struct LoadedKernel {
    kcc_kernel *handle;
    atomic_bool has_candidates;
} LoadedKernel;

struct LoadedBundle {
    LoadedBundle *next;
    const kcc_bundle *bundle;
    uint64_t hash;
    size_t general;         // the index of the image that the module was made of
    kcc_module *module;     // whose arena holds this
    LoadedKernel kernels[]; // in the bundle's order
};

static LoadedBundle *loaded_find(LoadedBundle *loaded, const kcc_bundle *bundle) {
    while (loaded && (loaded->bundle != bundle || loaded->hash != bundle->hash)) loaded = loaded->next;
    return loaded;
}

typedef struct Loading {
    const kcc_bundle *bundle;
    kcc_module *module;
    const kcc_image *general;
    LoadedBundle *loaded;
} Loading;

static kcc_status loading_list_kernels(void *context) {
    Loading *loading = context;
    const kcc_bundle *bundle = loading->bundle;
    LoadedBundle *loaded = loading->loaded = arena_allocate(
        &loading->module->arena, 1, sizeof *loaded + bundle->kernel_count * sizeof(LoadedKernel));
    *loaded = (LoadedBundle){.bundle = bundle,
                             .hash = bundle->hash,
                             .general = (size_t)(loading->general - bundle->images),
                             .module = loading->module};
    for (size_t i = 0; i < bundle->kernel_count; i++)
        TRY(kcc_module_kernel(loading->module, bundle->kernels[i], &loaded->kernels[i].handle));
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
    TRY(device_enter(device));
    Loading loading = {.bundle = bundle};
    kcc_status status = bundle_make_module(bundle, device, &loading.module, &loading.general);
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

// Candidates are most of a bundle, so a kernel's are read only once the program asks for it. Later would be
// too late: a handle may outlive the bundle's library.
static kcc_status loaded_kernel(LoadedBundle *loaded, size_t index, kcc_kernel **handle) {
    LoadedKernel *kernel = &loaded->kernels[index];
    if (!atomic_load_explicit(&kernel->has_candidates, memory_order_acquire)) {
        const kcc_bundle *bundle = loaded->bundle;
        pthread_mutex_lock(&loaded->module->lock);
        kcc_status status =
            kernel->has_candidates
                ? KCC_OK
                : bundle_offer_candidates(bundle, &bundle->images[loaded->general], kernel->handle);
        kernel->has_candidates = status == KCC_OK;
        pthread_mutex_unlock(&loaded->module->lock);
        TRY(status);
    }
    *handle = kernel->handle;
    return KCC_OK;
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
    kcc_kernel *handle;
    TRY(loaded_kernel(loaded, kernel, &handle));
    return kcc_launch_with(handle, config, arguments, count);
}

static kcc_status bundle_open(const kcc_bundle *bundle, kcc_device *device, LoadedBundle **loaded) {
    if (!bundle || !device) return fail(KCC_ERROR_ARGUMENT, "the %s is NULL", bundle ? "device" : "bundle");
    TRY(bundle_check(bundle));
    return bundle_require(bundle, device, loaded);
}

kcc_status kcc_bundle_kernel(const kcc_bundle *bundle, kcc_device *device, const char *name,
                             kcc_kernel **kernel) {
    REQUIRE_RESULT(kernel);
    REQUIRE(name);
    LoadedBundle *loaded;
    TRY(bundle_open(bundle, device, &loaded));
    for (size_t i = 0; i < bundle->kernel_count; i++)
        if (strcmp(bundle->kernels[i], name) == 0) return loaded_kernel(loaded, i, kernel);
    return kcc_module_kernel(loaded->module, name, kernel);
}

kcc_status kcc_bundle_variable(const kcc_bundle *bundle, kcc_device *device, const char *name,
                               kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    LoadedBundle *loaded;
    TRY(bundle_open(bundle, device, &loaded));
    return kcc_module_variable(loaded->module, name, tensor);
}
