// Programs that end while kcc is busy, or use it as they end.
#include "compiler/compiler.h"
#include "tests/host/host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static kcc_device *device;

// Runs after kcc's libraries have ended, and gives their threads time to stumble.
static void linger(void) { usleep(300000); }

// A persistent kernel and the tuner's helpers are running, and a graph is being recorded.
void exits_beside_kernels(void) {
    EXPECT(atexit(linger) == 0);
    device = device_open(NULL);
    kcc_kernel *step = kernel_compile(device, "[kernel] void k(int a[N]) { a[globalIdx.x % N]++; }");
    kcc_kernel *wait = kernel_compile(device, "#include <kcc/queue.h>\n[kernel] void k(kcc_queue *queue) {\n"
                                              "    int message;\n"
                                              "    kcc_queue_pop(queue, &message, KCC_FOREVER);\n}");
    kcc_tensor *tensor = NULL;
    kcc_stream *stream = NULL;
    kcc_queue *queue = NULL;
    MUST(kcc_tensor_create(device, KCC_I32, KCC_SHAPE(1 << 16), &tensor));
    MUST(kcc_stream_create(device, &stream));
    MUST(kcc_queue_create(device, KCC_QUEUE_HOST, sizeof(int), 1, &queue));
    for (int i = 0; i < 100; i++) MUST(kcc_launch(step, KCC_CONFIG(.threads = {1 << 16}), tensor));
    MUST(kcc_tuning_start(step));
    MUST(kcc_launch(wait, KCC_CONFIG(.grid = {1}, .block = {1}, .stream = stream), queue));
    MUST(kcc_graph_begin(kcc_device_stream(device)));
}

enum { QUEUED = 200 };

static kcc_tensor *sum;

// Each launch takes long enough to be paced, so most are deferred.
void exits_beside_a_backlog(void) {
    EXPECT(atexit(linger) == 0);
    device = device_open(NULL);
    kcc_kernel *churn = kernel_compile(device, "[kernel] void k(float a[1]) {\n"
                                               "    float x = 0;\n"
                                               "    for (int i = 0; i < 300000; i++) x = x / 2 + 0.5f;\n"
                                               "    a[0] += x;\n}");
    MUST(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(1), &sum));
    for (int i = 0; i < QUEUED; i++) MUST(kcc_launch(churn, KCC_CONFIG(.grid = {1}, .block = {1}), sum));
}

static void sum_check(void) {
    float value = 0;
    MUST(kcc_tensor_read(sum, &value, sizeof value));
    EXPECT(value == QUEUED);
}

void reads_a_backlog_as_it_exits(void) {
    exits_beside_a_backlog();
    EXPECT(atexit(sum_check) == 0);
}

static kcc_event *finish;

static void finish_poll(void) {
    for (bool done = false; !done;) MUST(kcc_event_done(finish, &done));
}

void polls_a_backlog_as_it_exits(void) {
    exits_beside_a_backlog();
    MUST(kcc_event_create(device, &finish));
    MUST(kcc_event_record(finish, NULL));
    EXPECT(atexit(finish_poll) == 0);
}

// A child that waited for the parent's feeder would do so for longer than its alarm.
void forks_beside_a_backlog(void) {
    exits_beside_a_backlog();
    usleep(1000);
    pid_t child = fork();
    if (!child) {
        alarm(8);
        kcc_device *own = NULL;
        MUST(kcc_device_open("cpu", &own));
        EXPECT(kernel_compile(own, "[kernel] void k(int *a) { *a = 1; }"));
        exit(0);
    }
    int status = -1;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

// By the compiler's own table, which reaches NVIDIA's libraries on any machine. They may have ended.
static void source_compile(uint32_t target) {
    CompilerRequest request = {"k.kc", "[kernel] void k(float *a) { *a = sinf(*a); }", .target = target,
                               .emit = COMPILER_EMIT_BINARY};
    CompilerResult result;
    CompilerStatus status = compiler_open(&(const char *){NULL})->compile(&request, &result);
    if (status && !(target && strstr(result.diagnostics, "exiting"))) errx(1, "%s", result.diagnostics);
    arena_free(&result.arena);
    if (status) usleep(1000);
}

static const uint32_t targets[] = {COMPILER_CPU, 90};
static atomic_int compiles[COUNT_OF(targets)];

static void *compile_forever(void *count) {
    for (atomic_int *own = count;; ++*own) source_compile(targets[own - compiles]);
    return NULL;
}

void exits_beside_compiles(void) {
    EXPECT(atexit(linger) == 0);
    pthread_t thread;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        EXPECT(!pthread_create(&thread, NULL, compile_forever, &compiles[i]));
    while (!compiles[0] || !compiles[1]) usleep(1000);
}

// Any call may fail once the exit has begun.
static void *first_compile(void *context) {
    if (device || kcc_device_open(NULL, &device) == KCC_OK)
        (void)kcc_module_compile(device, "[kernel] void k(float *a) { *a = sinf(*a); }",
                                 &(kcc_options){.no_cache = true}, &(kcc_module *){NULL});
    return context;
}

// EXIT_MICROSECONDS says how far the other thread gets.
void exits_as_a_device_opens(void) {
    pthread_t thread;
    const char *delay = getenv("EXIT_MICROSECONDS");
    EXPECT(delay && !pthread_create(&thread, NULL, first_compile, NULL) && !pthread_detach(thread));
    usleep(strtol(delay, NULL, 10));
}

void exits_in_a_first_compile(void) {
    device = device_open(NULL);
    exits_as_a_device_opens();
}

static pthread_t other;

static void *compile_after_main(void *context) {
    EXPECT(!pthread_join(other, NULL));
    kernel_compile(device_open(NULL), "[kernel] void k(int *a) { *a = 1; }");
    (void)context;
    exit(0); // a GPU's driver has threads of its own, which would keep the process alive
}

// That is no exit.
void ends_its_main_thread(void) {
    other = pthread_self();
    EXPECT(!pthread_create(&(pthread_t){0}, NULL, compile_after_main, NULL));
    pthread_exit(NULL);
}

static void other_join(void) { EXPECT(!pthread_join(other, NULL)); }

// As a static pool of threads would.
void joins_as_it_exits(void) {
    device = device_open(NULL);
    EXPECT(!atexit(other_join) && !pthread_create(&other, NULL, first_compile, NULL));
}

static void *late_compile(void *context) {
    EXPECT(kcc_module_compile(device, "[kernel] void k(int *a) { *a = 1; }", &(kcc_options){.no_cache = true},
                              &(kcc_module *){NULL}) == KCC_ERROR_UNAVAILABLE);
    return context;
}

static void late_compile_run(void) {
    EXPECT(!pthread_create(&other, NULL, late_compile, NULL));
    other_join();
}

// The rest of the exit may go on beside that thread, so it must load nothing.
void loads_as_it_exits(void) {
    device = device_open("cpu");
    EXPECT(!atexit(late_compile_run));
}

static void work_finish(void) {
    source_compile(90);
    kernel_compile(device, "[kernel] void k(int *a) { *a = 1; }");
    MUST(kcc_device_close(device));
}

// As the destructor of a static C++ object would: after those of all that was loaded later.
void works_as_it_exits(void) {
    EXPECT(atexit(work_finish) == 0);
    source_compile(90);
    work_do(device = device_open("cpu"));
}
