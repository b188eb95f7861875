// Launches a kernel once, and then talks to it through a pair of queues.
#include "sample.h"

enum { FIRST = 1000000, COUNT = 1000 };

static const int64_t patience = 10000000000; // nanoseconds

int main(void) {
    kcc_device *device = sample_device();
    kcc_kernel *kernel = sample_kernel(device, "data/samples/persistent.kc", "smallest_factor");
    kcc_queue *numbers, *factors;
    kcc_stream *stream;
    CHECK(kcc_queue_create(device, KCC_QUEUE_HOST, sizeof(unsigned), 16, &numbers));
    CHECK(kcc_queue_create(device, KCC_QUEUE_HOST, sizeof(unsigned), 16, &factors));
    CHECK(kcc_stream_create(device, &stream)); // of its own, so that the default stream stays free
    CHECK(kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .stream = stream), numbers, factors));

    int primes = 0;
    for (unsigned number = FIRST, factor; number < FIRST + COUNT; number++) {
        CHECK(kcc_queue_push(numbers, &number, sizeof number, patience));
        CHECK(kcc_queue_pop(factors, &factor, sizeof factor, patience));
        unsigned expected = 2;
        while (number % expected) expected++;
        sample_require(factor == expected, "a factor is wrong");
        primes += factor == number;
    }
    CHECK(kcc_queue_stop(numbers));
    CHECK(kcc_stream_sync(stream));
    CHECK(kcc_device_close(device));
    printf("%d of the %d numbers from %d are prime\n", primes, COUNT, FIRST);
}
