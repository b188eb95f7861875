// Estimates pi from random points. Each thread has its own sequence, so every device gives the same estimate.
//   sample_monte_carlo [THREADS]
#include "sample.h"

#include <math.h>

enum { DARTS_PER_THREAD = 1000, SEED = 314159 };

int main(int argc, char **argv) {
    kcc_device *device = sample_device();
    int threads = sample_number(argc, argv, 1, 100000);
    kcc_tensor *hits;
    int64_t inside;
    CHECK(kcc_tensor_create(device, KCC_I64, KCC_SHAPE(1), &hits));
    CHECK(kcc_launch(sample_kernel(device, "data/samples/monte_carlo.kc", "throw_darts"),
                     KCC_CONFIG(.threads = {threads}), hits, threads, DARTS_PER_THREAD, SEED));
    CHECK(kcc_tensor_read(hits, &inside, sizeof inside));
    CHECK(kcc_device_close(device));

    double darts = (double)threads * DARTS_PER_THREAD, share = (double)inside / darts;
    double error = 4 * sqrt(share * (1 - share) / darts);
    printf("pi is %.6f, with a standard error of %.6f, from %.0f darts\n", 4 * share, error, darts);
    sample_require(fabs(4 * share - M_PI) < 5 * error, "the estimate is too far off");
}
