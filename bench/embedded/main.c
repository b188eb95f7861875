// Times a product of matrices through its typed launcher, and checks it.
//   program SIZE LAUNCHES
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "matmul.h"

#define CHECK(call) ((call) == KCC_OK ? (void)0 : errx(1, "%s", kcc_last_error()))

int main(int argc, char **argv) {
    if (argc != 3) errx(2, "usage: %s SIZE LAUNCHES", argv[0]);
    long size = strtol(argv[1], NULL, 10), launches = strtol(argv[2], NULL, 10);
    kcc_device *device;
    kcc_tensor *ones, *product, *last_row, *corner;
    kcc_event *start, *stop;
    CHECK(kcc_device_open(NULL, &device));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(size, size), &ones));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(size, size), &product));
    CHECK(kcc_tensor_fill(ones, 1));
    CHECK(kcc_event_create(device, &start));
    CHECK(kcc_event_create(device, &stop));

    double second = 0, last = 0; // the first launch also loads the kernel
    for (long i = 0; i < launches; i++) {
        CHECK(kcc_event_record(start, NULL));
        CHECK(matmul_matmul(KCC_CONFIG(.threads = {size, size}), ones, ones, product));
        CHECK(kcc_event_record(stop, NULL));
        CHECK(kcc_event_elapsed(start, stop, &last));
        if (i == 1) second = last;
    }

    float sum;
    CHECK(kcc_tensor_row(product, size - 1, &last_row));
    CHECK(kcc_tensor_slice(last_row, 0, size - 1, size, &corner));
    CHECK(kcc_tensor_read(corner, &sum, sizeof sum));
    if (sum != (float)size) errx(1, "the product is wrong");
    printf("second launch %8.3f ms, last %8.3f ms, on %s\n", second, last, kcc_device_describe(device)->name);
    CHECK(kcc_device_close(device));
}
