// A program as a user would write it, with no tuning calls but the one that reports. It multiplies matrices
// of the size that it is given, and checks every product.
#include "offered.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAUNCHES = 100 };

static void check(kcc_status status) {
    if (status == KCC_OK) return;
    puts(kcc_last_error());
    exit(EXIT_FAILURE);
}

int main(int count, char **words) {
    long n = count > 1 ? strtol(words[1], NULL, 10) : 1;
    kcc_device *device;
    check(kcc_device_open(NULL, &device));
    kcc_tensor *a, *b, *c;
    check(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(n, n), &a));
    check(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(n, n), &b));
    check(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(n, n), &c));
    check(kcc_tensor_fill(a, 2));
    check(kcc_tensor_fill(b, 3));
    for (int i = 0; i < LAUNCHES; i++) check(offered_product(KCC_CONFIG(.threads = {n, n}), a, b, c));

    size_t size = (size_t)(n * n) * sizeof(float);
    float *product = malloc(size);
    check(kcc_tensor_read(c, product, size));
    long wrong = 0;
    for (long i = 0; i < n * n; i++) wrong += product[i] != (float)(6 * n);
    free(product);

    kcc_kernel *kernel;
    char *explanation;
    check(kcc_bundle_kernel(&kcc_kernels_offered, device, "product", &kernel));
    check(kcc_tuning_explain(kernel, &explanation));
    bool has_compiler = kcc_module_compile(device, "", NULL, &(kcc_module *){0}) != KCC_ERROR_UNAVAILABLE;
    printf("%ld wrong, with %s compiler\n%s", wrong, has_compiler ? "a" : "no", explanation);
    free(explanation);
    check(kcc_device_close(device));
}
