// A new process's seconds from source to the end of its first launch, once its device is open and its data is
// there; then its peak memory in KiB. With `warm`, loading the compiler is a failure.
#include <dlfcn.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "bench/bench.h"

int main(int argc, char **argv) {
    if (argc != 3) errx(2, "usage: bench_first_launch add.kc cold|warm");
    kcc_device *device;
    kcc_tensor *a;
    kcc_module *module;
    kcc_kernel *add;
    CHECK(kcc_device_open(NULL, &device));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(256), &a));
    CHECK(kcc_sync(device));

    struct timespec start, stop;
    clock_gettime(CLOCK_MONOTONIC, &start);
    CHECK(kcc_module_load(device, argv[1], NULL, &module));
    CHECK(kcc_module_kernel(module, "add", &add));
    CHECK(kcc_launch(add, KCC_CONFIG(.threads = {256}), a, a, a));
    CHECK(kcc_sync(device));
    clock_gettime(CLOCK_MONOTONIC, &stop);

    if (kcc_device_describe(device)->is_gpu && strcmp(argv[2], "warm") == 0 &&
        dlopen("libkcc-compiler.so", RTLD_LAZY | RTLD_NOLOAD))
        errx(1, "the compiler was loaded");
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.6f %ld\n", (double)(stop.tv_sec - start.tv_sec) + 1e-9 * (double)(stop.tv_nsec - start.tv_nsec),
           usage.ru_maxrss);
    CHECK(kcc_device_close(device));
}
