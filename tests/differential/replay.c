// Runs a bundle's programs as kernels. Workers are processes that share a counter, so that a crash or a hang
// is pinned on its program, and the run goes on.
#include "tests/differential/differential.h"

#include <err.h>
#include <glob.h>
#include <kcc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPACITY = 4096, SECONDS_EACH = 120, NO_DEVICE = 3 }; // CAPACITY is emit.h's

typedef struct Worker {
    pid_t process;
    size_t program;
} Worker;

typedef struct Progress {
    atomic_size_t next, agreed;
    Worker workers[];
} Progress;

static kcc_status kernel_run(kcc_device *device, const char *path, uint64_t values[CAPACITY]) {
    kcc_module *module;
    kcc_kernel *kernel;
    kcc_tensor *output = NULL;
    kcc_status status = kcc_module_load(device, path, &(kcc_options){.no_cache = true}, &module);
    if (!status) status = kcc_module_kernel(module, "run", &kernel);
    if (!status) status = kcc_tensor_create(device, KCC_U64, KCC_SHAPE(CAPACITY), &output);
    if (!status) status = kcc_launch(kernel, KCC_CONFIG(.grid = {1}, .block = {1}), output);
    if (!status) status = kcc_tensor_read(output, values, CAPACITY * sizeof *values);
    kcc_tensor_free(output);
    kcc_module_free(module);
    return status;
}

// The first value counts the others.
static bool values_agree(const char *path, const uint64_t values[CAPACITY], char *expected) {
    size_t i = 0;
    for (; i < CAPACITY && *expected; i++, expected++) {
        uint64_t value = strtoul(expected, &expected, 16);
        if (value == values[i]) continue;
        printf("MISMATCH %s: value %zu is %lx, not %lx\n", path, i, values[i], value);
        return false;
    }
    return i;
}

static bool program_agrees(kcc_device *device, const char *path) {
    uint64_t values[CAPACITY];
    if (kernel_run(device, path, values)) {
        printf("FAILED %s: %.1000s\n", path, kcc_last_error());
        return false;
    }
    Arena arena = {0};
    int stem = (int)(strlen(path) - strlen(".kc"));
    bool agrees =
        values_agree(path, values, whole_file(&arena, arena_format(&arena, "%.*s.expected", stem, path)));
    arena_free(&arena);
    return agrees;
}

// A failed kernel may have ruined the device, so then the worker makes way for a fresh one.
static void worker_start(Progress *progress, Worker *worker, const glob_t *programs) {
    pid_t process = fork();
    if (process < 0) err(1, "fork");
    if (process) {
        worker->process = process;
        return;
    }
    kcc_device *device;
    if (kcc_device_open(NULL, &device)) errx(NO_DEVICE, "%s", kcc_last_error());
    while ((worker->program = progress->next++) < programs->gl_pathc) {
        alarm(SECONDS_EACH);
        if (!program_agrees(device, programs->gl_pathv[worker->program])) break;
        progress->agreed++;
    }
    kcc_device_close(device);
    exit(0);
}

bool bundle_replay(Arena *arena, const Options *options) {
    glob_t programs;
    if (glob(arena_format(arena, "%s/*.kc", options->bundle), 0, NULL, &programs))
        errx(1, "no programs in %s", options->bundle);
    Progress *progress = mmap(NULL, sizeof(Progress) + options->jobs * sizeof(Worker), PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED) err(1, "mmap");
    for (unsigned i = 0; i < options->jobs; i++) worker_start(progress, &progress->workers[i], &programs);
    bool clean = true;
    int status;
    for (pid_t ended; (ended = wait(&status)) > 0;) {
        Worker *worker = progress->workers;
        while (worker->process != ended) worker++;
        clean &= !status;
        if (WIFEXITED(status) && WEXITSTATUS(status) == NO_DEVICE) continue;
        if (status && worker->program < programs.gl_pathc)
            printf("CRASHED %s: %s\n", programs.gl_pathv[worker->program],
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exited");
        if (progress->next < programs.gl_pathc) worker_start(progress, worker, &programs);
    }
    printf("%zu of %zu programs agree\n", (size_t)progress->agreed, programs.gl_pathc);
    clean &= progress->agreed == programs.gl_pathc;
    globfree(&programs);
    return clean;
}
