// Files that earlier releases generated must keep working.
#include "image/embed.h"
#include "image/parts.h"
#include "tests/harness/device.h"
#include "tests/launchers/stored/record1.h"
#include "tests/launchers/stored/version2.h"
#include "tests/launchers/stored/version3.h"

#include "rebuilt.h"

#include <stdlib.h>

Test(stored, code_has_manifests_that_are_still_read) {
    const kcc_bundle *bundle = &kcc_kernels_record1;
    int read = 0;
    for (const kcc_image *image = bundle->images; image < bundle->images + bundle->image_count; image++) {
        if (image->kind == KCC_IMAGE_IR || image->kind == KCC_IMAGE_VARIANT) continue;
        Arena arena = {0};
        ImageManifest manifest;
        bool found;
        const char *error = embed_extract(&arena, image->data, image->size, &manifest, &found);
        cr_assert(found && !error, "%s", error);
        const ImageKernel *kernel = &vec_last(&manifest.kernels);
        cr_assert_str_eq(kernel->instance, "int");
        cr_assert_str_eq(kernel->parameters.items[0].extents[0].text, "N + 1");
        cr_assert_eq(kernel->block[0], 32);
        cr_assert_str_eq(manifest.variables.items[0].name, "calls");
        arena_free(&arena);
        read++;
    }
    cr_assert_eq(read, 3);
}

// Once the IR's version is raised, this needs a GPU.
Test(stored, kernels_still_run_and_are_checked) {
    kcc_tensor *in, *out;
    int result[1];
    kcc_config config = {.threads = {1}};
    assert_ok(kcc_tensor_upload(test_device(), KCC_I32, KCC_SHAPE(2), (int[]){5, 7}, &in));
    assert_ok(kcc_tensor_create(test_device(), KCC_I32, KCC_SHAPE(1), &out));
    assert_ok(record1_scale(config, in, out, 3));
    assert_ok(kcc_tensor_read(out, result, sizeof result));
    cr_assert_eq(result[0], 22);
    assert_fails(record1_scale(config, in, in, 3), "N + 1");
    assert_ok(record1_scale(config, in, out, 3));
    assert_fails(kcc_sync(test_device()), "record1.kc:11:");
}

Test(stored, a_variant_of_manifest_2_has_its_plan) {
    const kcc_image *image = &kcc_kernels_record1.images[kcc_kernels_record1.image_count - 1];
    Arena arena = {0};
    ImageManifest manifest;
    cr_assert_null(embed_extract(&arena, image->data, image->size, &manifest, &(bool){0}));
    cr_assert(plan_equals(&manifest_variant(&manifest)->variant->plan,
                          &(ImagePlan){.tile = {4, 1}, .spreads = true, .block = {256, 1}}));
    arena_free(&arena);
}

static void ramp_try(const kcc_bundle *bundle, kcc_device *device) {
    enum { LENGTH = 100000 };
    static int result[LENGTH];
    kcc_kernel *ramp;
    kcc_tensor *a;
    kcc_tuning tuning;
    assert_ok(kcc_bundle_kernel(bundle, device, "ramp", &ramp));
    assert_ok(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(LENGTH), &a));
    assert_ok(kcc_tensor_fill(a, 1));
    assert_ok(kcc_launch(ramp, KCC_CONFIG(.grid = {391}, .block = {256}), a));
    assert_ok(kcc_tuning_describe(ramp, &tuning));
    cr_assert(tuning.settled && tuning.chosen == (int)candidate_number(1, false));
    assert_ok(kcc_tensor_read(a, result, sizeof result));
    for (int i = 0; i < LENGTH; i++)
        if (result[i] != 1 + 3 * i) cr_assert_fail("%d at %d", result[i], i);
}

// As they were embedded then, and as they are embedded now from the same record.
Test(stored, choices_of_version_1_still_run) {
    kcc_device *device;
    setenv("KCC_TUNE", "auto", true);
    assert_ok(kcc_device_open(NULL, &device));
    const kcc_device_info *info = kcc_device_describe(device);
    bool has_choices = !info->is_gpu || info->arch == 90;
    if (has_choices) ramp_try(&kcc_kernels_record1, device);
    if (has_choices) ramp_try(&kcc_kernels_rebuilt, device);
    assert_ok(kcc_device_close(device));
    if (!has_choices) cr_skip_test("the choices are for sm_90 and the cpu");
}

Test(stored, parts_and_32_bit_versions_are_still_read) {
    const kcc_bundle *bundle = &kcc_kernels_version2;
    int versions32 = 0;
    for (const kcc_image *image = bundle->images; image < bundle->images + bundle->image_count; image++) {
        Arena arena = {0};
        for (Bytes rest = parts_open((Bytes){image->data, image->size}); rest.size;) {
            Bytes part = field_take(&rest);
            ImageManifest manifest = {0};
            cr_assert_null(embed_extract(&arena, part.data, part.size, &manifest, &(bool){0}));
            vec_each (kernel, &manifest.kernels) versions32 += kernel->version32 != NULL;
        }
        arena_free(&arena);
    }
    cr_assert_eq(versions32, 4); // two kernels, as a cubin and as PTX

    kcc_tensor *out;
    unsigned result[2];
    kcc_config config = {.threads = {1}, .block = {1}};
    assert_ok(kcc_tensor_create(test_device(), KCC_U32, KCC_SHAPE(2), &out));
    assert_ok(version2_one(config, out, 0));
    assert_ok(version2_other(config, out, 1));
    assert_ok(kcc_tensor_read(out, result, sizeof result));
    cr_assert(result[0] == 1 && result[1] == 2);
    assert_ok(version2_other(config, out, 2));
    assert_fails(kcc_sync(test_device()), "version2.kc:15:");
}

// Their code takes no ticket, and all its launches share one claim.
Test(stored, faults_reach_their_own_streams) {
    kcc_stream *streams[2];
    kcc_tensor *out[2];
    unsigned result[2];
    kcc_graph *graph;
    for (int i = 0; i < 2; i++) {
        assert_ok(kcc_stream_create(test_device(), &streams[i]));
        assert_ok(kcc_tensor_create(test_device(), KCC_U32, KCC_SHAPE(2), &out[i]));
    }
    kcc_config good = {.threads = {1}, .block = {1}, .stream = streams[0]}, bad = good;
    bad.stream = streams[1];
    assert_ok(kcc_graph_begin(bad.stream));
    assert_ok(version2_one(bad, out[1], 2));
    assert_ok(kcc_graph_end(bad.stream, &graph));
    for (int round = 0; round < 4; round++) {
        assert_ok(round % 2 ? kcc_graph_launch(graph, bad.stream) : version2_one(bad, out[1], 2));
        while (!kcc_device_faults(test_device()).is_waiting) continue;
        assert_ok(version2_one(good, out[0], 0));
        assert_ok(kcc_stream_sync(good.stream));
        assert_ok(kcc_tensor_read(out[0], result, sizeof result));
        assert_fails(kcc_tensor_read(out[1], result, sizeof result), "version2.kc:14:");
        assert_ok(kcc_sync(test_device()));
    }
}

Test(stored, guards_are_still_read) {
    const kcc_image *image = kcc_kernels_version3.images;
    while (image->kind == KCC_IMAGE_IR) image++;
    Arena arena = {0};
    ImageManifest manifest;
    cr_assert_null(embed_extract(&arena, image->data, image->size, &manifest, &(bool){0}));
    cr_assert_eq(manifest.kernels.items->guards.axes[0].guard, IMAGE_BOUNDED);
    arena_free(&arena);

    kcc_tensor *out;
    int result[1];
    kcc_config config = {.threads = {KCC_AUTO}};
    assert_ok(kcc_tensor_create(test_device(), KCC_I32, KCC_SHAPE(1), &out));
    assert_ok(version3_count(config, out, KCC_VALUE((int[]){100, 1000})));
    assert_ok(kcc_tensor_read(out, result, sizeof result));
    cr_assert_eq(result[0], 300);
}
