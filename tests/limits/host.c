// A host that uses libkcc from a thread with a small stack, on the cpu device. It exits with 1 and the
// library's message if a call fails.
//   test_limits_host load FILE    compiles it, twice, so that the second may come from the cache
//   test_limits_host launch FILE  also launches its kernel `k` on two tensors and a number
//   test_limits_host map FILE     evaluates the expression of `x` that the file holds
#include <kcc.h>
#include <kcc/algorithms.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "support/file.h"

enum { STACK_SIZE = 512 << 10, LENGTH = 256 };

typedef struct Job {
    const char *verb, *path;
    Text text;
    kcc_device *device;
    bool failed;
} Job;

// Each step returns whether it failed.
static bool job_run(Job *job) {
    kcc_tensor *in, *out;
    if (kcc_device_open("cpu", &job->device) ||
        kcc_tensor_create(job->device, KCC_I32, KCC_SHAPE(LENGTH), &in) ||
        kcc_tensor_create(job->device, KCC_I32, KCC_SHAPE(LENGTH), &out))
        return true;
    if (strcmp(job->verb, "map") == 0)
        return !file_read(AT_FDCWD, job->path, &job->text) ||
               kcc_map(text_string(&job->text), out, KCC_INPUTS("x", in), NULL) || kcc_sync(job->device);
    kcc_module *module;
    kcc_kernel *kernel;
    for (int i = 0; i < 2; i++)
        if (kcc_module_load(job->device, job->path, NULL, &module)) return true;
    return strcmp(job->verb, "launch") == 0 &&
           (kcc_module_kernel(module, "k", &kernel) ||
            kcc_launch(kernel, KCC_CONFIG(.threads = {LENGTH}), in, out, 1) || kcc_sync(job->device));
}

static void *thread_run(void *context) {
    Job *job = context;
    job->failed = job_run(job);
    if (job->failed) (void)fprintf(stderr, "%s\n", kcc_last_error());
    kcc_device_close(job->device);
    return NULL;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    Arena arena = {0};
    Job job = {arguments[1], arguments[2], .text = {.arena = &arena}};
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK_SIZE) ||
        pthread_create(&thread, &attributes, thread_run, &job) || pthread_join(thread, NULL))
        return 2;
    arena_free(&arena);
    return job.failed;
}
