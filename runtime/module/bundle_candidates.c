// Hands the tuner the candidates that a bundle holds for one kernel.
#include "runtime/module/bundle.h"
#include "runtime/module/kernel.h"
#include "support/field.h"

#include <string.h>

typedef struct Offer {
    const kcc_bundle *bundle;
    const kcc_image *general;
    kcc_module *module;
    const char *name;
} Offer;

// A candidate stands in for code of its own architecture alone, since the source may have asked for that.
static const kcc_image *image_find(const Offer *offer, const ImageKernel *instance, int kind) {
    for (size_t i = 0; i < offer->bundle->image_count; i++) {
        const kcc_image *image = &offer->bundle->images[i];
        if (image->kind == kind && image->arch == offer->general->arch &&
            image->suffix == offer->general->suffix && strcmp(image->choice, instance->symbol) == 0)
            return image;
    }
    return NULL;
}

// The kernel runs without its candidates, so damaged ones are passed over.
static void instance_offer(const Offer *offer, const ImageKernel *instance) {
    kcc_module *module = offer->module;
    const kcc_image *cubins = offer->general->kind == KCC_IMAGE_CUBIN
                                  ? image_find(offer, instance, KCC_IMAGE_CANDIDATE_CUBIN)
                                  : NULL;
    const kcc_image *image = cubins ?: image_find(offer, instance, KCC_IMAGE_CANDIDATE_PTX);
    if (!image) return;
    Bytes rest = bundle_image_read(&module->arena, image);
    for (Bytes code; (code = field_take(&rest)).data;)
        vec_push(&module->arena, &module->presets,
                 (Preset){{.symbol = instance->symbol}, code, true, !cubins});
}

static kcc_status offer_make(void *context) {
    const Offer *offer = context;
    vec_each (part, &offer->module->parts)
        vec_each (instance, &(*part)->build.manifest.kernels)
            if (!instance->is_template && strcmp(instance->name, offer->name) == 0)
                instance_offer(offer, instance);
    return KCC_OK;
}

kcc_status bundle_offer_candidates(const kcc_bundle *bundle, const kcc_image *general, kcc_kernel *kernel) {
    kcc_module *module = kernel->module;
    uint32_t before = module->presets.count;
    kcc_status status = error_guard(offer_make, &(Offer){bundle, general, module, kernel->image->name});
    if (status != KCC_OK) module->presets.count = before;
    return status;
}
