// The candidate that is compiled before a kernel's first launch. No public call shows it, so this reaches
// into the tuner.
#include "runtime/tuner/state.h"
#include "tests/driver/mock.h"
#include "tests/harness/device.h"

#include <stdlib.h>
#include <unistd.h>

static const char source[] =
    "[kernel] void product(const float a[N][N], const float b[N][N], float c[N][N]) {\n"
    "    long x = globalIdx.x, y = globalIdx.y;\n"
    "    if (x >= N || y >= N) return;\n"
    "    float sum = 0;\n"
    "    for (long k = 0; k < N; k++) sum += a[y][k] * b[k][x];\n"
    "    c[y][x] = sum;\n"
    "}\n"
    "[kernel] void once(int a[1]) { if (globalIdx.x == 0) a[0]++; }\n";

static kcc_device *gpu_open(const char *mode) {
    setenv("KCC_CACHE_DIR", test_scratch("cache"), true);
    setenv("KCC_TUNE", mode, true);
    mock.arch = 90;
    kcc_device *device = NULL;
    assert_ok(kcc_device_open("cuda", &device));
    device->tuning->guessers.limit = 1; // on one core too
    return device;
}

static kcc_kernel *kernel_ask(kcc_device *device, const char *name) {
    kcc_module *module;
    assert_ok(kcc_module_compile(device, source, NULL, &module));
    kcc_kernel *kernel;
    assert_ok(kcc_module_kernel(module, name, &kernel));
    return kernel;
}

static Tuner *guess_await(const kcc_kernel *kernel) {
    Tuner *tuner = kernel->instances->tuner;
    cr_assert_not_null(tuner->guess);
    while (!tuner->guess->is_done) usleep(1000);
    return tuner;
}

static void product_launch(kcc_device *device, kcc_kernel *kernel) {
    kcc_tensor *tensors[3];
    for (int i = 0; i < 3; i++)
        assert_ok(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(301, 301), &tensors[i]));
    assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {301, 301}), tensors[0], tensors[1], tensors[2]));
}

Test(guess, is_a_variant_by_the_first_launch, .timeout = 60) {
    KCC_SCOPED(device) device = gpu_open("auto");
    kcc_kernel *kernel = kernel_ask(device, "product");
    const Tuner *tuner = guess_await(kernel);
    cr_assert_null(tuner->guess->error, "%s", tuner->guess->error);
    product_launch(device, kernel);
    cr_assert(!tuner->guess && tuner->pool.variants.count == 1);
    const Variant *variant = tuner->pool.variants.items[0];
    cr_assert(variant->plan.any_size && variant->plan.tile[1] > 1 && variant->trust == TRUST_UNCHECKED);
    cr_assert(variant->predicted < 0.85 && variant->example.grid[0] == 19);

    cr_assert_null(kernel_ask(device, "product")->instances->tuner->guess, "the module was in the cache");
}

// It would open the contest again, after the program had been told that it was over.
Test(guess, is_given_up_once_all_candidates_are_asked_for, .timeout = 60) {
    KCC_SCOPED(device) device = gpu_open("auto");
    kcc_kernel *kernel = kernel_ask(device, "product");
    const Tuner *tuner = guess_await(kernel);
    tuner->guess->is_done = false; // as if it were late
    product_launch(device, kernel);
    tuner->guess->is_done = true;
    assert_ok(kcc_tuning_start(kernel));
    cr_assert_null(tuner->guess);
}

Test(guess, is_given_up_where_little_is_to_gain, .timeout = 60) {
    KCC_SCOPED(device) device = gpu_open("auto");
    assert_contains(guess_await(kernel_ask(device, "once"))->guess->error, "no variant promises enough");
}

Test(guess, is_not_made_with_tuning_off) {
    KCC_SCOPED(device) device = gpu_open("off");
    cr_assert_null(kernel_ask(device, "product")->instances->tuner->guess);
}
