// Which image a device takes, and what happens to bundles from other versions of kcc.
#include "runtime/module/bundle.h"
#include "tests/harness/device.h"
#include "typed.h"

Test(images, follow_cudas_rules_of_compatibility) {
    static const kcc_image images[] = {{.kind = KCC_IMAGE_CUBIN, .arch = 80},
                                       {.kind = KCC_IMAGE_CUBIN, .arch = 86},
                                       {.kind = KCC_IMAGE_CUBIN, .arch = 100, .suffix = 'a'},
                                       {.kind = KCC_IMAGE_CUBIN, .arch = 120, .suffix = 'f'},
                                       {.kind = KCC_IMAGE_PTX, .arch = 80},
                                       {.kind = KCC_IMAGE_IR, .arch = 80}};
    static const struct {
        int kind, device, chosen;
    } cases[] = {{KCC_IMAGE_CUBIN, 75, 0},         {KCC_IMAGE_CUBIN, 80, 80},   {KCC_IMAGE_CUBIN, 89, 86},
                 {KCC_IMAGE_CUBIN, 90, 0},         {KCC_IMAGE_CUBIN, 100, 100}, {KCC_IMAGE_CUBIN, 103, 0},
                 {KCC_IMAGE_CUBIN, 121, 120},      {KCC_IMAGE_PTX, 75, 0},      {KCC_IMAGE_PTX, 120, 80},
                 {KCC_IMAGE_PTX, KCC_ARCH_CPU, 0}, {KCC_IMAGE_IR, 80, 80},      {KCC_IMAGE_IR, 86, 0}};
    kcc_bundle bundle = {.images = images, .image_count = COUNT_OF(images)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const kcc_image *image = bundle_choose(&bundle, cases[i].kind, cases[i].device);
        cr_assert_eq(image ? image->arch : 0, cases[i].chosen, "case %zu", i);
    }
}

// Launches `count` from the bundle of typed.kc, with each image of one kind replaced.
static kcc_status count_with(int kind, kcc_image replacement) {
    static uint64_t hash;
    kcc_image images[64];
    kcc_bundle bundle = kcc_kernels_typed;
    cr_assert_leq(bundle.image_count, COUNT_OF(images));
    for (size_t i = 0; i < bundle.image_count; i++)
        images[i] = bundle.images[i].kind == kind ? replacement : bundle.images[i];
    bundle.images = images;
    bundle.hash = ++hash;
    kcc_kernel *count;
    kcc_status status = kcc_bundle_kernel(&bundle, test_device(), "count", &count);
    if (status == KCC_OK) status = kcc_launch(count, KCC_CONFIG(.threads = {1}));
    return status == KCC_OK ? kcc_sync(test_device()) : status;
}

Test(images, stand_in_for_each_other) {
    static const unsigned char later_ir[] = "kcc-ir 1000\n";
    kcc_image unknown = {.kind = 1000, .arch = KCC_ARCH_ANY};
    kcc_image unreadable = {KCC_IMAGE_IR, KCC_ARCH_ANY, .data = later_ir, .size = sizeof later_ir - 1};
    assert_ok(count_with(KCC_IMAGE_CUBIN, unknown));
    assert_ok(count_with(KCC_IMAGE_PTX, unknown));
    if (test_on_gpu()) {
        assert_ok(count_with(KCC_IMAGE_IR, unreadable));
        assert_ok(count_with(KCC_IMAGE_IR, unknown));
    } else {
        assert_fails(count_with(KCC_IMAGE_IR, unreadable), "the IR has version 1000");
        assert_fails(count_with(KCC_IMAGE_IR, unknown), "--arch cpu");
    }
}

Test(images, of_a_later_version_are_refused) {
    kcc_bundle later = {.version = KCC_BUNDLE_VERSION + 1};
    assert_fails(kcc_bundle_launch(&later, 0, (kcc_config){0}, NULL, 0), "have version 2");
}
