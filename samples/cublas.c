// A dense layer on shared buffers: cuBLAS multiplies, and a kernel adds the bias and clamps, on one stream.
#include "sample.h"

#include <cublas_v2.h>

static const char source[] =
    "[kernel] void activate(float y[M][N], const float bias[N]) {\n"
    "    long row = globalIdx.y, column = globalIdx.x;\n"
    "    if (row < M && column < N) y[row][column] = max(y[row][column] + bias[column], 0.0f);\n"
    "}\n";

enum { M = 64, K = 48, N = 80, SKIPPED = 77 };

#define CHECK_BLAS(call) sample_require((call) == CUBLAS_STATUS_SUCCESS, #call " failed")

int main(void) {
    kcc_device *device = sample_device();
    if (!kcc_device_describe(device)->is_gpu) {
        puts("skipped: cuBLAS needs a GPU");
        return kcc_device_close(device) == KCC_OK ? SKIPPED : 1;
    }
    static float host_x[M][K], host_w[K][N], host_bias[N], host_y[M][N];
    for (int i = 0; i < M * K; i++) host_x[i / K][i % K] = i % 7 - 3;
    for (int i = 0; i < K * N; i++) host_w[i / N][i % N] = i % 11 - 5;
    for (int i = 0; i < N; i++) host_bias[i] = i - 40;

    kcc_module *module;
    kcc_kernel *activate;
    kcc_stream *stream;
    kcc_tensor *x, *w, *bias, *y;
    CHECK(kcc_module_compile(device, source, NULL, &module));
    CHECK(kcc_module_kernel(module, "activate", &activate));
    CHECK(kcc_stream_create(device, &stream));
    CHECK(kcc_tensor_upload(device, KCC_F32, KCC_SHAPE(M, K), host_x, &x));
    CHECK(kcc_tensor_upload(device, KCC_F32, KCC_SHAPE(K, N), host_w, &w));
    CHECK(kcc_tensor_upload(device, KCC_F32, KCC_SHAPE(N), host_bias, &bias));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(M, N), &y));
    CHECK(kcc_sync(device)); // kcc cannot order cuBLAS's work after the zeroing of y

    // cuBLAS is column-major, so it computes the transpose: y' = w' x'.
    cublasHandle_t blas;
    CHECK_BLAS(cublasCreate(&blas));
    CHECK_BLAS(cublasSetStream(blas, kcc_stream_native(stream)));
    CHECK_BLAS(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &(float){1}, kcc_tensor_data(w), N,
                           kcc_tensor_data(x), K, &(float){0}, kcc_tensor_data(y), N));
    CHECK(kcc_launch(activate, KCC_CONFIG(.threads = {N, M}, .stream = stream), y, bias));
    CHECK(kcc_tensor_read(y, host_y, sizeof host_y));
    CHECK_BLAS(cublasDestroy(blas));
    CHECK(kcc_device_close(device));

    for (int i = 0; i < M * N; i++) {
        float sum = host_bias[i % N];
        for (int k = 0; k < K; k++) sum += host_x[i / N][k] * host_w[k][i % N];
        sample_require(host_y[i / N][i % N] == (sum > 0 ? sum : 0), "an output is wrong");
    }
    printf("all %d outputs are right\n", M * N);
}
