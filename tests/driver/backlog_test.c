// Deferred launches beside other CUDA code. No public call shows them, so this reaches into the device.
#include "runtime/core/device.h"
#include "tests/driver/mock.h"
#include "tests/harness/device.h"

#include <stdlib.h>
#include <unistd.h>

enum { LAUNCHES = 40, MANY_QUERIES = 5 * LAUNCHES };

TestSuite(backlog, .timeout = 60);

// Another library begins to capture a blocking stream while launches for the default one are deferred.
static kcc_device *capture_overtake(void) {
    setenv("KCC_CACHE_DIR", test_scratch("cache"), true);
    setenv("KCC_TUNE", "auto", true);
    kcc_device *device;
    kcc_module *module;
    kcc_kernel *kernel;
    kcc_tensor *a;
    assert_ok(kcc_device_open("cuda", &device));
    assert_ok(
        kcc_module_compile(device, "[kernel] void step(int a[N]) { a[globalIdx.x]++; }", NULL, &module));
    assert_ok(kcc_module_kernel(module, "step", &kernel));
    assert_ok(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(1024), &a));
    mock.impatient = gettid();
    for (int i = 0; i < LAUNCHES; i++) assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {1024}), a));
    mock.is_capturing = true;
    cr_assert_lt(device->backlog.fed, device->backlog.added);
    mock.impatient = 0;
    while (device->backlog.fed < device->backlog.added && mock.capture_queries < MANY_QUERIES) usleep(1000);
    return device;
}

Test(backlog, waits_for_the_end_of_a_capture) {
    KCC_SCOPED(device) device = capture_overtake();
    cr_assert_lt(mock.launches, LAUNCHES);
    mock.is_capturing = false;
    assert_ok(kcc_sync(device));
    cr_assert_geq(mock.launches, LAUNCHES);
}

Test(backlog, does_not_keep_the_capturing_thread_waiting) {
    KCC_SCOPED(device) device = capture_overtake();
    kcc_stream *stream;
    assert_ok(kcc_stream_create(device, &stream));
    mock.is_capturing = false;
    assert_fails(kcc_sync(device), "another library is capturing");
}
