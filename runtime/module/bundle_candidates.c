// Hands the tuner the candidates that a bundle holds for one kernel.
#include "runtime/module/bundle.h"
#include "runtime/module/kernel.h"

#include <string.h>

typedef struct Offer {
    const kcc_bundle *bundle;
    const kcc_image *general;
    kcc_module *module;
    const char *name;
} Offer;

// A candidate stands in for code of its own architecture alone, since the source may have asked for that.
// Returns whether there are any of this kind.
static bool instance_offer(const Offer *offer, const ImageKernel *instance, int kind) {
    kcc_module *module = offer->module;
    uint32_t before = module->presets.count;
    for (size_t i = 0; i < offer->bundle->image_count; i++) {
        const kcc_image *image = &offer->bundle->images[i];
        if (image->kind != kind || image->arch != offer->general->arch ||
            image->suffix != offer->general->suffix || strcmp(image->choice, instance->symbol) != 0)
            continue;
        Bytes code = {arena_string(&module->arena, (const char *)image->data, image->size), image->size};
        vec_push(&module->arena, &module->presets,
                 (Preset){{.symbol = instance->symbol}, code, true, kind == KCC_IMAGE_CANDIDATE_PTX});
    }
    return module->presets.count > before;
}

static kcc_status offer_make(void *context) {
    const Offer *offer = context;
    vec_each (part, &offer->module->parts)
        vec_each (instance, &(*part)->build.manifest.kernels) {
            if (instance->is_template || strcmp(instance->name, offer->name) != 0) continue;
            if (offer->general->kind != KCC_IMAGE_CUBIN ||
                !instance_offer(offer, instance, KCC_IMAGE_CANDIDATE_CUBIN))
                instance_offer(offer, instance, KCC_IMAGE_CANDIDATE_PTX);
        }
    return KCC_OK;
}

kcc_status bundle_offer_candidates(const kcc_bundle *bundle, const kcc_image *general, kcc_kernel *kernel) {
    kcc_module *module = kernel->module;
    uint32_t before = module->presets.count;
    kcc_status status = error_guard(offer_make, &(Offer){bundle, general, module, kernel->image->name});
    if (status != KCC_OK) module->presets.count = before;
    return status;
}
