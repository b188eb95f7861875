// Pinning launches to a candidate.
#include "tests/harness/device.h"

Test(pin, every_candidate_gives_the_same_result) {
    kcc_kernel *kernel = test_kernel(
        test_module("[kernel] void ramp(int a[N], int k) { long i = globalIdx.x; if (i < N) a[i] = i * k; }"),
        "ramp");
    enum { N = 5000 };
    static int host[N];
    kcc_tensor *a;
    assert_ok(kcc_tensor_create(test_device(), KCC_I32, KCC_SHAPE(N), &a));
    kcc_tuning tuning = {.candidates = 1};
    for (int candidate = 0; candidate < tuning.candidates; candidate++) {
        assert_ok(kcc_tuning_pin(kernel, candidate));
        assert_ok(kcc_launch(kernel, KCC_CONFIG(.threads = {N}), a, candidate - 7));
        assert_ok(kcc_tuning_describe(kernel, &tuning));
        cr_assert_eq(tuning.chosen, candidate);
        assert_ok(kcc_tensor_read(a, host, sizeof host));
        for (int i = 0; i < N; i++) cr_assert_eq(host[i], i * (candidate - 7));
    }
    cr_assert_gt(tuning.candidates, 1);
}
