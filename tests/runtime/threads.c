// Many threads on one device. Criterion's assertions are for the main thread, so the others return what
// failed.
#include "tests/runtime/fixture.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 16, ROUNDS = 20 };

TestSuite(threads, .timeout = 250);

typedef struct Worker {
    pthread_t thread;
    int number;
    kcc_device *device;
    kcc_kernel *scale; // generic, and shared by all
    kcc_tensor *input;
    int right_rounds;
    char failure[512];
} Worker;

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        kcc_status status_ = (call);                                                                         \
        if (status_ != KCC_OK) return status_;                                                               \
    } while (0)

static kcc_status round_run(Worker *worker, kcc_kernel *add, kcc_stream *stream, int round) {
    KCC_SCOPED(tensor) a = NULL;
    KCC_SCOPED(tensor) view = NULL;
    KCC_SCOPED(event) event = NULL;
    KCC_SCOPED(graph) graph = NULL;
    kcc_config config = KCC_CONFIG(.threads = {600}, .stream = stream);
    TRY(kcc_tensor_create(worker->device, KCC_I32, KCC_SHAPE(600), &a));
    TRY(kcc_tensor_slice(a, 0, 599, 600, &view));
    TRY(kcc_launch(worker->scale, config, worker->input, a, round));
    if (stream) TRY(kcc_graph_begin(stream));
    TRY(kcc_launch(add, config, a));
    if (stream) TRY(kcc_graph_end(stream, &graph));
    if (stream) TRY(kcc_graph_launch(graph, stream));
    TRY(kcc_event_create(worker->device, &event));
    TRY(kcc_event_record(event, stream));
    TRY(kcc_stream_wait(NULL, event));
    int last = 0;
    TRY(kcc_tensor_read(view, &last, sizeof last));
    TRY(kcc_launch(add, config, a)); // still queued when the tensor is freed
    worker->right_rounds += last == 599 * round + 3 + worker->number % 4;
    return KCC_OK;
}

static kcc_status worker_work(Worker *worker) {
    static const char source[] = "[kernel] void add(int a[N]) {\n"
                                 "    int value = globalIdx.x < N ? a[globalIdx.x] : 0;\n"
                                 "    value = warp_shuffle(~0u, value, threadIdx.x % 32);\n"
                                 "    if (globalIdx.x < N) a[globalIdx.x] = value + NUMBER;\n}";
    static const char *const defines[][2] = {{"NUMBER=0"}, {"NUMBER=1"}, {"NUMBER=2"}, {"NUMBER=3"}};
    KCC_SCOPED(module) module = NULL;
    KCC_SCOPED(stream) stream = NULL;
    kcc_kernel *add = NULL;
    TRY(kcc_module_compile(worker->device, source, &(kcc_options){.defines = defines[worker->number % 4]},
                           &module));
    TRY(kcc_module_kernel(module, "add", &add));
    if (worker->number % 3) TRY(kcc_stream_create(worker->device, &stream));
    for (int round = 0; round < ROUNDS; round++) TRY(round_run(worker, add, stream, round));
    return kcc_sync(worker->device);
}

static void *worker_main(void *context) {
    Worker *worker = context;
    if (worker_work(worker) != KCC_OK) strncat(worker->failure, kcc_last_error(), sizeof worker->failure - 1);
    return NULL;
}

Test(threads, sixteen_compile_launch_and_free_together) {
    setenv("KCC_CACHE_DIR", test_scratch("cache"), true);
    kcc_module *module = NULL;
    Worker model = {.device = test_device(), .input = counting(KCC_SHAPE(600))}, workers[THREADS];
    assert_ok(kcc_module_load(model.device, test_data("tests/runtime/generics.kc"), NULL, &module));
    model.scale = test_kernel(module, "scale");
    for (int i = 0; i < THREADS; i++) {
        workers[i] = model;
        workers[i].number = i;
        cr_assert_eq(pthread_create(&workers[i].thread, NULL, worker_main, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) cr_assert_eq(workers[i].right_rounds, ROUNDS, "%s", workers[i].failure);
}
