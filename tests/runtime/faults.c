// Failed checks, lost devices and fork.
#include "tests/runtime/fixture.h"

#include <stdlib.h>

TestSuite(faults, .timeout = 120);

Test(faults, one_fault_comes_back_once) {
    kcc_tensor *whole = zeros(KCC_I32, KCC_SHAPE(3)), *a = slice(whole, 0, 0, 2);
    assert_ok(kcc_launch(kernel("store_at"), KCC_CONFIG(.threads = {128}, .block = {64}), a, 2));
    assert_status(kcc_sync(test_device()), KCC_ERROR_FAULT,
                  "index 2 is out of bounds for 'a', whose extent is 2, in kernel 'store_at', thread (6, 0, "
                  "0) of block (1, 0, 0)");
    assert_contains(kcc_last_error(), "kernels.kc:");
    assert_ok(kcc_sync(test_device()));
    assert_ok(kcc_launch(kernel("store_at"), KCC_CONFIG(.threads = {128}), a, 1));
    assert_holds(whole, int, 0, 1, 0);

    kcc_stream *stream = stream_new();
    assert_ok(kcc_launch(kernel("require_positive"), KCC_CONFIG(.threads = {5000}, .stream = stream), 0));
    assert_status(kcc_stream_sync(stream), KCC_ERROR_FAULT, "assertion 'n > 0' failed");

    int host[2];
    assert_ok(kcc_launch(kernel("fault_before_barrier"), KCC_CONFIG(.threads = {1000}), a));
    assert_status(kcc_tensor_read(a, host, sizeof host), KCC_ERROR_FAULT, "fault_before_barrier");
    assert_ok(kcc_sync(test_device()));
}

Test(faults, a_fault_outlives_its_module) {
    kcc_device *device = NULL;
    kcc_module *module = NULL;
    assert_ok(kcc_device_open(NULL, &device));
    assert_ok(kcc_module_compile(device, "[kernel] void doomed(int n) {\n    assert(n);\n}", NULL, &module));
    assert_ok(kcc_launch(test_kernel(module, "doomed"), ONE_THREAD, 0));
    kcc_module_free(module);
    assert_status(kcc_device_close(device), KCC_ERROR_FAULT,
                  "source.kc:2:5: assertion 'n' failed, in kernel 'doomed'");
}

Test(faults, a_ruined_context_names_the_kernel) {
    test_require_gpu();
    kcc_tensor *tensor = NULL;
    kcc_kernel *wild = kernel("store_wildly");
    assert_ok(kcc_launch(wild, ONE_THREAD, 8));
    assert_status(kcc_sync(test_device()), KCC_ERROR_DEVICE, "illegal memory access");
    assert_status(kcc_launch(wild, ONE_THREAD, 8), KCC_ERROR_DEVICE, "in kernel 'store_wildly'");
    assert_status(kcc_tensor_create(test_device(), KCC_I32, KCC_SHAPE(1), &tensor), KCC_ERROR_DEVICE,
                  "in kernel 'store_wildly'");
}

static kcc_tensor *inherited;

static bool child_uses_parents_device(void) {
    int value = 0;
    bool refused = kcc_tensor_read(inherited, &value, sizeof value) == KCC_ERROR_DEVICE &&
                   strstr(kcc_last_error(), "fork");
    kcc_tensor_free(inherited);
    return refused && kcc_device_close(test_device()) == KCC_ERROR_DEVICE;
}

Test(faults, a_child_cannot_use_its_parents_device) {
    inherited = counting(KCC_SHAPE(1));
    child_await(child_start(child_uses_parents_device));
    assert_holds(inherited, int, 0);
}

Test(faults, devices_are_listed_and_named) {
    kcc_device_info devices[32];
    size_t count = 0;
    assert_ok(kcc_device_list(devices, COUNT_OF(devices), &count));
    cr_assert_str_eq(devices[count - 1].id, "cpu");
    kcc_device *device = NULL;
    assert_status(kcc_device_open("gpu", &device), KCC_ERROR_NOT_FOUND, "there is no device 'gpu'");
    assert_fails(kcc_device_open("cuda:99", &device), count > 1 ? "there is no cuda:99" : "there is no GPU");
    setenv("KCC_DEVICE", "cuda:x", true);
    assert_status(kcc_device_open(NULL, &device), KCC_ERROR_NOT_FOUND, "from KCC_DEVICE");
    cr_assert_null(device);
}
