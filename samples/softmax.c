// Runs a fused softmax over rows of scores that would overflow a plain exp, and checks it on the host.
//   sample_softmax [ROWS [COLUMNS]]
#include "sample.h"

#include <kcc/algorithms.h>
#include <math.h>

static float *tensor_download(const kcc_tensor *tensor) {
    float *host = sample_allocate(kcc_tensor_bytes(tensor), 1);
    CHECK(kcc_tensor_read(tensor, host, kcc_tensor_bytes(tensor)));
    return host;
}

// In double precision these scores do not overflow.
static void row_check(const float *scores, const float *shares, int columns) {
    double sum = 0;
    for (int i = 0; i < columns; i++) sum += exp((double)scores[i]);
    for (int i = 0; i < columns; i++)
        sample_require(fabs(shares[i] * sum / exp((double)scores[i]) - 1) < 1e-5, "a share is wrong");
}

int main(int argc, char **argv) {
    kcc_device *device = sample_device();
    int rows = sample_number(argc, argv, 1, 1024), columns = sample_number(argc, argv, 2, 4096);
    kcc_tensor *in, *out;
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(rows, columns), &in));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(rows, columns), &out));
    CHECK(kcc_fill_normal(in, 1, NULL));
    CHECK(kcc_map("100 + 3 * x", in, KCC_INPUTS("x", in), NULL));
    CHECK(kcc_launch(sample_kernel(device, "data/samples/softmax.kc", "softmax"), KCC_CONFIG(.grid = {rows}),
                     in, out));

    float *scores = tensor_download(in), *shares = tensor_download(out);
    CHECK(kcc_device_close(device));
    for (size_t row = 0; row < (size_t)rows; row++)
        row_check(scores + row * columns, shares + row * columns, columns);
    printf("all %d rows of %d are right\n", rows, columns);
    free(scores);
    free(shares);
}
