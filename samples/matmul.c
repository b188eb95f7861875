// Multiplies matrices of floats and of doubles with two generic kernels, and times them with events.
#include "sample.h"

// Small whole numbers keep every sum exact, so the check needs no tolerance.
static int element(int row, int column, int seed) { return (row % 11 * seed + column % 13) % 7 - 3; }

static kcc_tensor *matrix_upload(kcc_device *device, kcc_type type, int n, int seed) {
    void *host = sample_allocate((size_t)n * n, kcc_type_size(type));
    for (size_t i = 0; i < (size_t)n * n; i++) {
        if (type == KCC_F32)
            ((float *)host)[i] = element(i / n, i % n, seed);
        else
            ((double *)host)[i] = element(i / n, i % n, seed);
    }
    kcc_tensor *matrix;
    CHECK(kcc_tensor_upload(device, type, KCC_SHAPE(n, n), host, &matrix));
    free(host);
    return matrix;
}

// Checks both diagonals, which meet every row and every column.
static void product_check(const kcc_tensor *c, int n) {
    void *host = sample_allocate(kcc_tensor_bytes(c), 1);
    CHECK(kcc_tensor_read(c, host, kcc_tensor_bytes(c)));
    for (int i = 0; i < 2 * n; i++) {
        int row = i / 2, column = i % 2 ? row : n - 1 - row, expected = 0;
        for (int k = 0; k < n; k++) expected += element(row, k, 2) * element(k, column, 3);
        size_t at = (size_t)row * n + column;
        double found = kcc_tensor_type(c) == KCC_F32 ? ((float *)host)[at] : ((double *)host)[at];
        sample_require(found == expected, "an element of the product is wrong");
    }
    free(host);
}

static void product_time(kcc_device *device, const char *name, kcc_type type, int n) {
    kcc_kernel *matmul = sample_kernel(device, "data/samples/matmul.kc", name);
    KCC_SCOPED(tensor) a = matrix_upload(device, type, n, 2);
    KCC_SCOPED(tensor) b = matrix_upload(device, type, n, 3);
    KCC_SCOPED(tensor) c = NULL;
    KCC_SCOPED(event) start = NULL;
    KCC_SCOPED(event) stop = NULL;
    CHECK(kcc_tensor_create(device, type, KCC_SHAPE(n, n), &c));
    CHECK(kcc_event_create(device, &start));
    CHECK(kcc_event_create(device, &stop));

    // The first launch with a new element type compiles the kernel for it, so the second is timed.
    double milliseconds;
    CHECK(kcc_launch(matmul, KCC_CONFIG(.threads = {n, n}), a, b, c));
    CHECK(kcc_event_record(start, NULL));
    CHECK(kcc_launch(matmul, KCC_CONFIG(.threads = {n, n}), a, b, c));
    CHECK(kcc_event_record(stop, NULL));
    CHECK(kcc_event_elapsed(start, stop, &milliseconds));

    product_check(c, n);
    printf("%s %-6s %d x %d: %8.3f ms, %8.1f GFLOP/s\n", name, kcc_type_name(type), n, n, milliseconds,
           2e-6 * n * n * n / milliseconds);
}

int main(int argc, char **argv) {
    kcc_device *device = sample_device();
    int n = sample_number(argc, argv, 1, kcc_device_describe(device)->is_gpu ? 4096 : 512);
    product_time(device, "matmul_naive", KCC_F32, n);
    product_time(device, "matmul_tiled", KCC_F32, n);
    product_time(device, "matmul_naive", KCC_F64, n);
    product_time(device, "matmul_tiled", KCC_F64, n);
    CHECK(kcc_device_close(device));
}
