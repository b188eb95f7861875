// On a GPU a large source is several images, which must behave as one.
#include "image/embed.h"
#include "image/parts.h"
#include "many.h"
#include "runtime/module/bundle.h"
#include "tests/harness/device.h"

static const char *const names[] = {"first", "second", "third", "fourth"};

static void kernels_exercise(kcc_kernel *const kernels[], kcc_kernel *report, kcc_tensor *step) {
    kcc_config one = {.threads = {1}, .block = {1}};
    kcc_tensor *out;
    unsigned result[2];
    assert_ok(kcc_tensor_create(test_device(), KCC_U32, KCC_SHAPE(2), &out));
    assert_ok(kcc_tensor_write(step, &(int){10}, sizeof(int)));
    for (size_t i = 0; i < COUNT_OF(names); i++) assert_ok(kcc_launch(kernels[i], one, out, 0));
    assert_ok(kcc_tensor_fill(out, 0));
    assert_ok(kcc_launch(report, one, out));
    assert_ok(kcc_tensor_read(out, result, sizeof result));
    cr_assert_eq(result[0], 170);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_ok(kcc_launch(kernels[i], one, out, 2));
        assert_fails(kcc_sync(test_device()), names[i]);
    }
}

static void module_exercise(kcc_module *module) {
    kcc_kernel *kernels[COUNT_OF(names)];
    kcc_tensor *step;
    for (size_t i = 0; i < COUNT_OF(names); i++) kernels[i] = test_kernel(module, names[i]);
    cr_assert_str_eq(kcc_module_kernel_name(module, 4), "fourth");
    cr_assert_null(kcc_module_kernel_name(module, 5));
    assert_ok(kcc_module_variable(module, "step", &step));
    kernels_exercise(kernels, test_kernel(module, "report"), step);
}

Test(parts, share_variables_when_compiled_at_run_time) {
    module_exercise(test_module_load(test_data("tests/launchers/many.kc")));
}

Test(parts, share_variables_when_joined_in_a_file) {
    test_require_gpu();
    const char *const paths[] = {test_scratch("many.ptx"), test_scratch("many.cubin")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        TestRun run = test_kcc(test_data("tests/launchers/many.kc"), "--arch=native",
                               "--instance=report=unsigned", "-o", paths[i]);
        cr_assert_eq(run.status, 0, "%s", run.errors);
        module_exercise(test_module_load(paths[i]));
    }
}

Test(parts, share_variables_when_embedded) {
    kcc_kernel *kernels[COUNT_OF(names)], *report;
    kcc_tensor *step;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(kcc_bundle_kernel(&kcc_kernels_many, test_device(), names[i], &kernels[i]));
    assert_ok(kcc_bundle_kernel(&kcc_kernels_many, test_device(), "report", &report));
    assert_ok(kcc_bundle_variable(&kcc_kernels_many, test_device(), "step", &step));
    kernels_exercise(kernels, report, step);
}

Test(parts, hold_each_kernel_once) {
    for (size_t i = 0; i < kcc_kernels_many.image_count; i++) {
        const kcc_image *image = &kcc_kernels_many.images[i];
        if (image->kind != KCC_IMAGE_CUBIN && image->kind != KCC_IMAGE_PTX) continue;
        Arena arena = {0};
        uint32_t parts = 0, kernels = 0;
        for (Bytes rest = parts_open(bundle_image_read(&arena, image)); rest.size; parts++) {
            Bytes part = field_take(&rest);
            ImageManifest manifest = {0};
            cr_assert_null(embed_extract(&arena, part.data, part.size, &manifest, &(bool){0}));
            cr_assert_eq(manifest.variables.count, 2);
            kernels += manifest.kernels.count;
        }
        cr_assert_geq(parts, 4);
        cr_assert_eq(kernels, 6); // with the template and its instance
        arena_free(&arena);
    }
}
