// Which of a bundle's images a device can run.
#include "runtime/module/bundle.h"

// A cubin runs on later GPUs of its major version, and PTX on all later ones. The suffix `a` ties either to
// one GPU, and `f` to one major version. IR that asked for the architecture is right for that alone.
static bool image_runs_on(const kcc_image *image, int arch) {
    if (image->arch == arch || (image->arch == KCC_ARCH_ANY && arch != KCC_ARCH_CHECK)) return true;
    if (image->kind == KCC_IMAGE_IR || image->suffix == 'a' || image->arch > arch) return false;
    return (image->kind == KCC_IMAGE_PTX && !image->suffix) || image->arch / 10 == arch / 10;
}

const kcc_image *bundle_choose(const kcc_bundle *bundle, int kind, int arch) {
    const kcc_image *best = NULL;
    for (const kcc_image *image = bundle->images; image < bundle->images + bundle->image_count; image++)
        if (image->kind == kind && image_runs_on(image, arch) && (!best || image->arch > best->arch))
            best = image;
    return best;
}
