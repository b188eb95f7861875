#include "tests/check/fixture.h"

static kcc_device *device;

kcc_device *check_device(void) {
    if (!device) assert_ok(kcc_device_open("check", &device));
    return device;
}

void check_close(void) { assert_ok(kcc_device_close(device)); }

const char *case_run(kcc_module *module, const char *name) {
    int counting[CASE_THREADS];
    for (int i = 0; i < CASE_THREADS; i++) counting[i] = i;
    KCC_SCOPED(tensor) in = NULL;
    KCC_SCOPED(tensor) out = NULL;
    assert_ok(kcc_tensor_upload(device, KCC_I32, KCC_SHAPE(CASE_THREADS), counting, &in));
    assert_ok(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(CASE_THREADS), &out));
    assert_ok(kcc_launch(test_kernel(module, name),
                         KCC_CONFIG(.threads = {CASE_THREADS}, .block = {CASE_BLOCK}), in, out,
                         CASE_THREADS));
    kcc_status status = kcc_sync(device);
    cr_assert(status == KCC_OK || status == KCC_ERROR_FAULT, "%s: %s", name, kcc_last_error());
    return status ? test_format("%s", kcc_last_error()) : "";
}
