// Makes a module of a bundle: from a cubin, else from PTX for the driver to compile, else from the IR for
// kcc's compiler.
#include "runtime/module/bundle.h"

#include <stdio.h>
#include <string.h>

static int device_arch(const kcc_device *device) {
    return device->is_instrumented ? KCC_ARCH_CHECK : device->info.arch;
}

typedef struct Attempt {
    const kcc_bundle *bundle;
    const kcc_image *image;
    kcc_device *device;
    Arena scratch;
    Build build;
    kcc_module *module;
} Attempt;

static kcc_status attempt_build(Attempt *attempt) {
    const kcc_image *image = attempt->image;
    Bytes code = bundle_image_read(&attempt->scratch, image);
    if (!code.data) return fail(KCC_ERROR_FILE, "a compressed image is damaged");
    if (image->kind == KCC_IMAGE_IR) {
        CompilerRequest request = module_request(attempt->device, attempt->bundle->name);
        request.text = code.data;
        request.is_prepared = request.allows_parts = true;
        request.launches = IMAGE_SMALL_LAUNCHES;
        return build_obtain(&request, true, &attempt->build);
    }
    TRY(build_from_image(code.data, code.size, &attempt->build));
    const kcc_image *ir = bundle_choose(attempt->bundle, KCC_IMAGE_IR, image->arch);
    if (ir) attempt->build.ir = bundle_image_read(&attempt->build.arena, ir).data;
    return KCC_OK;
}

static void presets_read(kcc_module *module, const kcc_bundle *bundle) {
    Arena *arena = &module->arena;
    for (const kcc_image *image = bundle->images; image < bundle->images + bundle->image_count; image++) {
        if (image->kind != KCC_IMAGE_VARIANT || image->arch != device_arch(module->object.device)) continue;
        Reader reader = {arena, image->choice, .cursor = image->choice};
        Preset preset = {choice_read(&reader), .image = bundle_image_read(arena, image)};
        if (!reader.error && preset.image.data) vec_push(arena, &module->presets, preset);
    }
}

static kcc_status attempt_run(void *context) {
    Attempt *attempt = context;
    TRY(attempt_build(attempt));
    kcc_status status = module_from_build(attempt->device, &attempt->build, &attempt->module);
    attempt->build = (Build){0};
    TRY(status);
    kcc_module *module = attempt->module;
    const char *name = attempt->bundle->name;
    module->request = module_request(attempt->device, arena_string(&module->arena, name, strlen(name)));
    module->uses_cache = true;
    presets_read(module, attempt->bundle);
    return KCC_OK;
}

// The driver may be too old for the image.
static bool status_allows_fallback(kcc_status status) {
    return status == KCC_ERROR_UNAVAILABLE || status == KCC_ERROR_FILE;
}

kcc_status bundle_make_module(const kcc_bundle *bundle, kcc_device *device, kcc_module **module,
                              const kcc_image **general) {
    static const int kinds[] = {KCC_IMAGE_CUBIN, KCC_IMAGE_PTX, KCC_IMAGE_IR};
    int arch = device_arch(device);
    char reasons[DEVICE_MESSAGE_SIZE] = "";
    kcc_status status = KCC_ERROR_UNAVAILABLE;
    for (size_t i = 0; i < COUNT_OF(kinds) && status_allows_fallback(status) && !*module; i++) {
        Attempt attempt = {bundle, bundle_choose(bundle, kinds[i], arch), .device = device};
        if (!attempt.image) continue;
        status = error_guard(attempt_run, &attempt);
        arena_free(&attempt.build.arena);
        arena_free(&attempt.scratch);
        *module = attempt.module;
        *general = attempt.image;
        if (status == KCC_OK) return KCC_OK;
        size_t length = strlen(reasons);
        (void)snprintf(reasons + length, sizeof reasons - length, "%s%s", length ? "; " : "",
                       kcc_last_error());
    }
    if (*reasons) return fail(status, "%s", reasons);
    return arch > 0 ? fail(status, "they have no code for it: build them with --arch sm_%d", arch)
                    : fail(status, "they have no code for it: build them with --arch cpu");
}
