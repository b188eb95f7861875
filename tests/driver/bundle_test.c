// Which of a bundle's candidates each GPU is offered, and when. No public call shows that, so this reaches
// into the module.
#include "image/embed.h"
#include "many.h"
#include "offered.h"
#include "runtime/module/kernel.h"
#include "tests/driver/mock.h"
#include "tests/harness/device.h"

#include <elf.h>

static kcc_device *gpu_open(int arch) {
    mock.arch = arch;
    kcc_device *device = NULL;
    assert_ok(kcc_device_open("cuda", &device));
    return device;
}

static kcc_module *kernel_ask(const kcc_bundle *bundle, kcc_device *device, const char *name) {
    kcc_kernel *kernel;
    assert_ok(kcc_bundle_kernel(bundle, device, name, &kernel));
    return kernel->module;
}

static void presets_check(const kcc_module *module, bool is_ptx) {
    Arena arena = {0};
    cr_assert_gt(module->presets.count, 0);
    vec_each (preset, &module->presets) {
        ImageManifest manifest = {0};
        cr_assert(preset->is_candidate && preset->is_ptx == is_ptx);
        cr_assert_eq(memcmp(preset->image.data, ELFMAG, SELFMAG) != 0, is_ptx);
        cr_assert_null(embed_extract(&arena, preset->image.data, preset->image.size, &manifest, &(bool){0}));
        const ImageKernel *kernel = manifest_variant(&manifest);
        cr_assert_str_eq(kernel->symbol, preset->choice.symbol);
        vec_each (site, &manifest.sites) // only its own
            cr_assert_eq(site->line < 9, strcmp(kernel->name, "product") == 0);
        cr_assert(kernel->variant->plan.any_size && !kernel->variant->assumed.grid[0]);
        cr_assert(kernel->variant->predicted > 0 && kernel->variant->predicted < 1000);
    }
    arena_free(&arena);
}

static void offer_check(int arch, bool is_ptx) {
    KCC_SCOPED(device) device = gpu_open(arch);
    presets_check(kernel_ask(&kcc_kernels_offered, device, "product"), is_ptx);
}

Test(bundle, by_default_sm_90_gets_cubins) { offer_check(90, false); }
Test(bundle, by_default_sm_75_gets_ptx) { offer_check(75, true); }
Test(bundle, by_default_any_other_gpu_gets_ptx) { offer_check(120, true); }

Test(bundle, candidates_are_read_once_their_kernel_is_asked_for) {
    KCC_SCOPED(device) device = gpu_open(90);
    const kcc_module *module = kernel_ask(&kcc_kernels_offered, device, "loud");
    cr_assert_eq(module->presets.count, 0);
    uint32_t count = kernel_ask(&kcc_kernels_offered, device, "twice")->presets.count;
    presets_check(module, false);
    cr_assert_str_neq(module->presets.items[0].choice.symbol, vec_last(&module->presets).choice.symbol);
    vec_each (preset, &module->presets) assert_contains(preset->choice.symbol, "twice");
    cr_assert_eq(kernel_ask(&kcc_kernels_offered, device, "twice")->presets.count, count);
}

// Cuts the end off the images whose kinds are in the mask.
static kcc_bundle bundle_copy(Arena *arena, kcc_bundle bundle, unsigned damaged) {
    kcc_image *images = arena_copy(arena, bundle.images, bundle.image_count * sizeof *images);
    for (kcc_image *image = images; image < images + bundle.image_count; image++) {
        image->data = arena_copy(arena, image->data, image->size);
        if (damaged >> image->kind & 1) image->size -= 10;
    }
    bundle.images = images;
    return bundle;
}

Test(bundle, candidates_outlive_the_bundles_library) {
    KCC_SCOPED(device) device = gpu_open(90);
    Arena library = {0};
    kcc_bundle bundle = bundle_copy(&library, kcc_kernels_offered, 0);
    const kcc_module *module = kernel_ask(&bundle, device, "product");
    for (size_t i = 0; i < bundle.image_count; i++)
        memset((void *)bundle.images[i].data, 0, bundle.images[i].size);
    arena_free(&library);
    presets_check(module, false);
}

Test(bundle, damaged_candidates_are_passed_over) {
    KCC_SCOPED(device) device = gpu_open(90);
    Arena library = {0};
    kcc_bundle bundle = bundle_copy(&library, kcc_kernels_offered, 1U << KCC_IMAGE_CANDIDATE_CUBIN);
    cr_assert_eq(kernel_ask(&bundle, device, "product")->presets.count, 0);
    arena_free(&library);
}

static bool module_is_ptx(const kcc_module *module) {
    Bytes image = module->parts.items[0]->build.image;
    return !memmem(image.data, image.size, ELFMAG, SELFMAG);
}

Test(bundle, large_images_are_compressed_and_stand_in_for_damaged_ones) {
    KCC_SCOPED(device) device = gpu_open(90);
    const kcc_bundle *whole = &kcc_kernels_many;
    for (size_t i = 0; i < whole->image_count; i++) cr_assert_lt(whole->images[i].size, 32 << 10);
    cr_assert_not(module_is_ptx(kernel_ask(whole, device, "fourth")));

    Arena library = {0};
    unsigned cubins = 1U << KCC_IMAGE_CUBIN, all = cubins | 1U << KCC_IMAGE_PTX | 1U << KCC_IMAGE_IR;
    kcc_bundle some_damaged = bundle_copy(&library, *whole, cubins),
               all_damaged = bundle_copy(&library, *whole, all);
    cr_assert(module_is_ptx(kernel_ask(&some_damaged, device, "fourth")));
    assert_fails(kcc_bundle_kernel(&all_damaged, device, "fourth", &(kcc_kernel *){0}), "is damaged");
    arena_free(&library);
}
