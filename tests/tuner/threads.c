// Threads share a kernel while it is tuned, on real clocks. A plain program, so that it runs under TSan.
#include <err.h>
#include <kcc.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, LEAST_LAUNCHES = 200, LENGTH = 1000 };

#define CHECK(call) ((call) == KCC_OK ? (void)0 : errx(1, "line %d: %s", __LINE__, kcc_last_error()))

typedef struct Shared {
    kcc_device *device;
    kcc_kernel *ramp;
} Shared;

static void *launches_run(void *context) {
    const Shared *shared = context;
    kcc_config config = {.threads = {LENGTH}};
    kcc_tensor *a;
    CHECK(kcc_stream_create(shared->device, &config.stream));
    CHECK(kcc_tensor_create(shared->device, KCC_I32, KCC_SHAPE(LENGTH), &a));
    int total = 0, host[LENGTH];
    kcc_tuning tuning = {0};
    for (int i = 0; i < LEAST_LAUNCHES || !tuning.settled; i++) {
        CHECK(kcc_launch(shared->ramp, config, a, 1 + i % 2));
        total += 1 + i % 2;
        CHECK(i % 16 > 1 ? kcc_tuning_start(shared->ramp) : kcc_tuning_wait(shared->ramp, &tuning));
        if (i % 50) continue;
        char *text;
        CHECK(kcc_tuning_explain(shared->ramp, &text));
        free(text);
    }
    CHECK(kcc_tensor_read(a, host, sizeof host));
    for (int i = 0; i < LENGTH; i++)
        if (host[i] != i * total) errx(1, "a[%d] is %d, and not %d", i, host[i], i * total);
    return NULL;
}

// The opener queues far ahead, so that the other threads find its launches still deferred.
static kcc_tensor *queue_fill(kcc_device *device) {
    kcc_module *module;
    kcc_kernel *churn;
    kcc_tensor *a;
    CHECK(kcc_module_compile(device,
                             "[kernel] void churn(float a[N]) {\n"
                             "    float x = 0;\n"
                             "    for (int i = 0; i < 100000; i++) x = x / 2 + 0.5f;\n"
                             "    a[globalIdx.x] += x;\n"
                             "}",
                             &(kcc_options){.no_cache = true}, &module));
    CHECK(kcc_module_kernel(module, "churn", &churn));
    CHECK(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(32), &a));
    for (int i = 0; i < LEAST_LAUNCHES; i++)
        CHECK(kcc_launch(churn, KCC_CONFIG(.grid = {1}, .block = {32}), a));
    return a;
}

int main(void) {
    Shared shared;
    kcc_module *module;
    setenv("KCC_TUNE", "auto", true);
    CHECK(kcc_device_open(NULL, &shared.device));
    CHECK(kcc_module_compile(
        shared.device,
        "[kernel] void ramp(int a[N], int k) { if (globalIdx.x < N) a[globalIdx.x] += globalIdx.x * k; }",
        &(kcc_options){.no_cache = true}, &module));
    CHECK(kcc_module_kernel(module, "ramp", &shared.ramp));
    kcc_tensor *queued = queue_fill(shared.device);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, launches_run, &shared) != 0) errx(1, "cannot start a thread");
    float sums[32];
    CHECK(kcc_tensor_read(queued, sums, sizeof sums));
    if (sums[31] != LEAST_LAUNCHES) errx(1, "the queued launches add up to %g", sums[31]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    CHECK(kcc_device_close(shared.device));
    return 0;
}
