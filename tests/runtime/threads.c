// Sixteen threads compile, launch and free on one device. It is a plain program because Criterion cannot
// start under TSan.
#include "support/file.h"

#include <err.h>
#include <kcc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 16, ROUNDS = 20 };

typedef struct Worker {
    pthread_t thread;
    int number;
    kcc_device *device;
    kcc_kernel *scale; // generic, and shared by all
    kcc_tensor *input;
    int right_rounds;

} Worker;

static kcc_status round_run(Worker *worker, kcc_kernel *add, kcc_stream *stream, int round) {
    KCC_SCOPED(tensor) a = NULL;
    KCC_SCOPED(tensor) view = NULL;
    KCC_SCOPED(event) event = NULL;
    KCC_SCOPED(graph) graph = NULL;
    kcc_config config = KCC_CONFIG(.threads = {600}, .stream = stream);
    KCC_TRY(kcc_tensor_create(worker->device, KCC_I32, KCC_SHAPE(600), &a));
    KCC_TRY(kcc_tensor_slice(a, 0, 599, 600, &view));
    KCC_TRY(kcc_launch(worker->scale, config, worker->input, a, round));
    if (stream) KCC_TRY(kcc_graph_begin(stream));
    KCC_TRY(kcc_launch(add, config, a));
    if (stream) KCC_TRY(kcc_graph_end(stream, &graph));
    if (stream) KCC_TRY(kcc_graph_launch(graph, stream));
    KCC_TRY(kcc_event_create(worker->device, &event));
    KCC_TRY(kcc_event_record(event, stream));
    KCC_TRY(kcc_stream_wait(NULL, event));
    int last = 0;
    KCC_TRY(kcc_tensor_read(view, &last, sizeof last));
    KCC_TRY(kcc_launch(add, config, a)); // still queued when the tensor is freed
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
    KCC_TRY(kcc_module_compile(worker->device, source, &(kcc_options){.defines = defines[worker->number % 4]},
                               &module));
    KCC_TRY(kcc_module_kernel(module, "add", &add));
    if (worker->number % 3) KCC_TRY(kcc_stream_create(worker->device, &stream));
    for (int round = 0; round < ROUNDS; round++) KCC_TRY(round_run(worker, add, stream, round));
    return kcc_sync(worker->device);
}

static void *worker_main(void *context) {
    Worker *worker = context;
    if (worker_work(worker) != KCC_OK) errx(1, "thread %d: %s", worker->number, kcc_last_error());
    return NULL;
}

static kcc_status workers_run(const char *path, int *right_rounds) {
    int input[600];
    for (int i = 0; i < 600; i++) input[i] = i;
    kcc_module *module = NULL;
    Worker model = {0}, workers[THREADS];
    KCC_TRY(kcc_device_open(NULL, &model.device));
    KCC_TRY(kcc_tensor_upload(model.device, KCC_I32, KCC_SHAPE(600), input, &model.input));
    KCC_TRY(kcc_module_load(model.device, path, NULL, &module));
    KCC_TRY(kcc_module_kernel(module, "scale", &model.scale));
    for (int i = 0; i < THREADS; i++) {
        workers[i] = model;
        workers[i].number = i;
        if (pthread_create(&workers[i].thread, NULL, worker_main, &workers[i]) != 0)
            errx(1, "cannot start a thread");
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        *right_rounds += workers[i].right_rounds;
    }
    return kcc_device_close(model.device);
}

int main(int argc, char **argv) {
    if (argc != 2) errx(2, "usage: test_runtime_threads generics.kc");
    char cache[] = P_tmpdir "/kcc-threads-XXXXXX"; // empty, so that they all compile
    if (!mkdtemp(cache)) err(1, "%s", cache);
    setenv("KCC_CACHE_DIR", cache, true);
    int right_rounds = 0;
    kcc_status status = workers_run(argv[1], &right_rounds);
    folder_remove(cache);
    if (status != KCC_OK) errx(1, "%s", kcc_last_error());
    printf("%d of %d rounds gave the right value\n", right_rounds, THREADS * ROUNDS);
    return right_rounds != THREADS * ROUNDS;
}
