// The shared device fixture.
#include "tests/harness/device.h"

#include <stdlib.h>
#include <unistd.h>

static kcc_device *device;
static pid_t device_owner;

static void device_close(void) {
    if (getpid() == device_owner) kcc_device_close(device);
}

kcc_device *test_device(void) {
    if (!device) {
        assert_ok(kcc_device_open(NULL, &device));
        device_owner = getpid();
        cr_assert_eq(atexit(device_close), 0);
    }
    return device;
}

bool test_on_gpu(void) { return kcc_device_describe(test_device())->is_gpu; }

void test_require_gpu(void) {
    if (!test_on_gpu()) cr_skip_test("needs a GPU");
}

void test_require_grid_barrier(void) {
    if (test_on_gpu() && kcc_device_describe(test_device())->arch < 60) cr_skip_test("needs sm_60");
}

kcc_module *test_module(const char *source) {
    kcc_module *module = NULL;
    assert_ok(kcc_module_compile(test_device(), source, NULL, &module));
    if (!test_on_gpu()) test_assemble(test_write(".module.kc", source), NULL);
    return module;
}

kcc_module *test_module_load(const char *path) {
    kcc_module *module = NULL;
    assert_ok(kcc_module_load(test_device(), path, NULL, &module));
    if (!test_on_gpu()) test_assemble(path, NULL);
    return module;
}

kcc_kernel *test_kernel(kcc_module *module, const char *name) {
    kcc_kernel *kernel = NULL;
    assert_ok(kcc_module_kernel(module, name, &kernel));
    return kernel;
}
