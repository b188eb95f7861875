// Programs that have changed what their threads and processes inherit.
#include "tests/host/host.h"

#include <fcntl.h>
#include <fenv.h>
#include <kcc/algorithms.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void work_do_alone(void) {
    KCC_SCOPED(device) device = device_open(NULL);
    work_do(device);
}

// The second time, the module and its nested types come from the cache, on this thread.
static void *small_stack_use(void *context) {
    enum { DEPTH = 250 };
    char source[DEPTH * 64], *end = source + sprintf(source, "typedef int T0;\n");
    for (int i = 0; i < DEPTH; i++) end += sprintf(end, "typedef struct { T%d m; } T%d;\n", i, i + 1);
    (void)sprintf(end, "[kernel] void k(T%d *to, T%d from) { *to = from; }", DEPTH, DEPTH);
    for (int round = 0; round < 2; round++) {
        KCC_SCOPED(device) device = device_open(NULL);
        EXPECT(kcc_kernel_signature(kernel_compile(device, source))->parameters[1].field_count == 1);
        work_do(device);
        kcc_tensor *tensor = NULL;
        MUST(kcc_tensor_create(device, KCC_F32, KCC_SHAPE(8), &tensor));
        MUST(kcc_map("i", tensor, KCC_INPUTS(""), NULL));
        MUST(kcc_tensor_save(tensor, scratch_path("tensor.npy")));
        MUST(kcc_tensor_load(device, scratch_path("tensor.npy"), &tensor));
    }
    return context;
}

void has_a_small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    EXPECT(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, 512 << 10));
    EXPECT(!pthread_create(&thread, &attributes, small_stack_use, NULL) && !pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
}

static void save_refuse(kcc_device *device, const char *path, const char *reason) {
    kcc_tensor *tensor = NULL;
    MUST(kcc_tensor_create(device, KCC_U8, KCC_SHAPE(1 << 20), &tensor));
    EXPECT(kcc_tensor_save(tensor, path) == KCC_ERROR_FILE && strstr(kcc_last_error(), reason));
    sigset_t blocked;
    EXPECT(!pthread_sigmask(SIG_BLOCK, NULL, &blocked));
    EXPECT(!sigismember(&blocked, SIGPIPE) && !sigismember(&blocked, SIGXFSZ));
}

// A write past the limit raises SIGXFSZ, and the cache writes unasked.
void limits_its_files(void) {
    KCC_SCOPED(device) device = device_open(NULL);
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){512, 512}) == 0);
    work_do(device);
    save_refuse(device, scratch_path("large.npy"), "too large");
}

static void *pipe_abandon(void *context) {
    int *ends = context;
    EXPECT(read(ends[0], &(char){0}, 1) == 1 && close(ends[0]) == 0);
    return NULL;
}

void saves_to_a_closed_pipe(void) {
    KCC_SCOPED(device) device = device_open(NULL);
    int ends[2];
    pthread_t reader;
    EXPECT(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    EXPECT(!pipe(ends) && !pthread_create(&reader, NULL, pipe_abandon, ends));
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    save_refuse(device, path, "Broken pipe");
    EXPECT(!pthread_join(reader, NULL));
}

// Not every processor can trap.
void traps_float_exceptions(void) {
    KCC_SCOPED(device) device = device_open(NULL);
    (void)feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    EXPECT(fesetround(FE_DOWNWARD) == 0);
    work_do(device);
    EXPECT(fegetround() == FE_DOWNWARD);
}

void has_a_decimal_comma(void) {
    EXPECT(setlocale(LC_NUMERIC, "comma") && *localeconv()->decimal_point == ',');
    work_do_alone();
}

// As a daemon. The files that kcc opens then take these numbers.
void has_no_standard_files(void) {
    int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    stderr = fdopen(errors, "w");
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++) close(file);
    work_do_alone();
}

void has_no_descriptors_left(void) {
    KCC_SCOPED(device) device = device_open("cpu");
    struct rlimit limit;
    kcc_module *module = NULL;
    EXPECT(!getrlimit(RLIMIT_NOFILE, &limit) &&
           !setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}));
    kcc_status status = kcc_module_compile(device, "", NULL, &module);
    EXPECT(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    EXPECT(status == KCC_ERROR_UNAVAILABLE && strstr(kcc_last_error(), "Too many open files"));
    work_do(device);
}

static int inheritable_count(void) {
    int count = 0;
    for (int file = 0; file < 1024; file++) count += fcntl(file, F_GETFD) == 0;
    return count;
}

// Those that kcc holds only for a moment are watched by tests/allocation.
void starts_children(void) {
    int before = inheritable_count();
    KCC_SCOPED(device) device = device_open("cpu");
    work_do(device);
    EXPECT(inheritable_count() == before);
}
