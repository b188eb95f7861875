// Only a compiled candidate tells how many there are, so until then a batch guesses at a few.
#include "runtime/tuner/helpers.h"

#include "compiler/libraries.h"
#include "support/system.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_GUESSES = 4, MOST_BLIND_FAILURES = 3 };

typedef struct Task {
    Batch *batch;
    unsigned candidate;
    pid_t process; // while it may be killed
    int file;
    Outcome outcome;
} Task;

struct Batch {
    Helpers *helpers;
    Batch *next;
    CompileJob job;
    char *program, **environment;
    int count, allowed, started, ended;
    unsigned ready;
    bool is_cancelled;
    Task tasks[MAX_CANDIDATES];
};

static int least_of(int a, int b) { return a < b ? a : b; }

static int task_spawn(const Task *task, pid_t *process) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&actions, task->file, STDIN_FILENO);
    for (int output = STDOUT_FILENO; !error && output <= STDERR_FILENO; output++)
        error = posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
    char *arguments[] = {task->batch->program, NULL};
    if (!error)
        error = posix_spawn(process, arguments[0], &actions, NULL, arguments, task->batch->environment);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void task_set_process(Task *task, pid_t process) {
    pthread_mutex_lock(&task->batch->helpers->lock);
    task->process = process;
    if (process && task->batch->is_cancelled) kill(process, SIGKILL);
    pthread_mutex_unlock(&task->batch->helpers->lock);
}

// The exit status is not asked for, since a program that ignores SIGCHLD or reaps every child takes it away.
static void task_await(Task *task, pid_t process) {
    task_set_process(task, process);
    // Unreaped, the process keeps its number for as long as batch_cancel may use it.
    siginfo_t info;
    (void)TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)process, &info, WEXITED | WNOWAIT));
    task_set_process(task, 0);
    struct rusage usage = {0};
    wait4(process, NULL, WNOHANG, &usage);
    task->outcome.seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                            (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void task_exchange(void *context) {
    Task *task = context;
    Outcome *outcome = &task->outcome;
    CompileJob job = task->batch->job;
    CompilerVariant variant = *job.request.variant;
    variant.candidate = task->candidate;
    job.request.variant = &variant;
    size_t offset = task->file < 0 ? 0 : compile_job_send(&outcome->build.arena, task->file, &job);
    int error = errno;
    arena_free(&outcome->build.arena);
    pid_t process = 0;
    if (!offset || (error = task_spawn(task, &process))) {
        outcome->error = arena_format(&outcome->build.arena, "cannot run %s: %s", task->batch->program,
                                      strerrordesc_np(error));
        return;
    }
    task_await(task, process);
    const char *refusal = NULL;
    if (!reply_receive(task->file, offset, &outcome->build, &refusal)) return;
    outcome->error = refusal;
    outcome->is_inconclusive = false;
}

static void task_run(Task *task) {
    task->outcome = (Outcome){.error = "its compiler was killed, or crashed", .is_inconclusive = true};
    task->file = memfd_create("kcc-compile-job", MFD_CLOEXEC);
    (void)arena_try(task_exchange, task);
    if (task->file >= 0) close(task->file);
}

static bool batch_has_work(const Batch *batch) {
    int guesses = least_of((batch->helpers->limit + 1) / 2, MOST_GUESSES);
    int known = batch->count ? batch->count : batch->ended < MOST_BLIND_FAILURES ? batch->ended + guesses : 0;
    return !batch->is_cancelled && batch->started < least_of(batch->allowed, known);
}

static void batch_note(Batch *batch, const Task *task) {
    const ImageKernel *image = task->outcome.error ? NULL : manifest_variant(&task->outcome.build.manifest);
    batch->ended++;
    batch->ready |= 1U << task->candidate;
    if (image) batch->count = least_of((int)image->variant->candidate_count, MAX_CANDIDATES);
    if (!batch->count && batch->ended >= MOST_BLIND_FAILURES && batch->ended == batch->started)
        batch->count = batch->ended;
}

static void *helpers_work(void *context) {
    Helpers *helpers = context;
    pthread_mutex_lock(&helpers->lock);
    while (!helpers->is_stopping) {
        Batch *batch = helpers->batches;
        while (batch && !batch_has_work(batch)) batch = batch->next;
        if (!batch) {
            pthread_cond_wait(&helpers->changed, &helpers->lock);
            continue;
        }
        Task *task = &batch->tasks[batch->started];
        *task = (Task){batch, .candidate = (unsigned)batch->started++};
        pthread_mutex_unlock(&helpers->lock);
        task_run(task);
        pthread_mutex_lock(&helpers->lock);
        batch_note(batch, task);
        pthread_cond_broadcast(&helpers->changed);
    }
    pthread_mutex_unlock(&helpers->lock);
    return NULL;
}

void helpers_start(Helpers *helpers) {
    *helpers = (Helpers){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                         .limit = least_of(system_cores(), MAX_HELPERS)};
}

void helpers_stop(Helpers *helpers) {
    pthread_mutex_lock(&helpers->lock);
    helpers->is_stopping = true;
    pthread_cond_broadcast(&helpers->changed);
    pthread_mutex_unlock(&helpers->lock);
    while (helpers->thread_count) pthread_join(helpers->threads[--helpers->thread_count], NULL);
}

// On the caller's thread, since the program may change its environment while a helper is started.
static char **environment_copy(Arena *arena) {
    Vec(char *) copies = {0};
    for (char **entry = environ; entry && *entry; entry++)
        vec_push(arena, &copies, arena_string(arena, *entry, strlen(*entry)));
    vec_push(arena, &copies, NULL);
    return copies.items;
}

Batch *batch_create(Arena *arena, Helpers *helpers, const CompilerRequest *request, bool uses_cache) {
    Batch *batch = arena_new(arena, Batch);
    *batch = (Batch){.helpers = helpers,
                     .job = {*request, uses_cache, getpid()},
                     .program = arena_format(arena, "%s/../libexec/kcc-helper", library_folder()),
                     .environment = environment_copy(arena)};
    pthread_mutex_lock(&helpers->lock);
    Batch **link = &helpers->batches;
    while (*link) link = &(*link)->next;
    *link = batch;
    pthread_mutex_unlock(&helpers->lock);
    return batch;
}

static void helpers_grow(Helpers *helpers) {
    int wanted = 0;
    for (const Batch *batch = helpers->batches; batch; batch = batch->next)
        wanted += least_of(batch->allowed, batch->count ? batch->count : MAX_CANDIDATES) - batch->ended;
    while (helpers->thread_count < least_of(wanted, helpers->limit) &&
           system_start_thread(&helpers->threads[helpers->thread_count], helpers_work, helpers))
        helpers->thread_count++;
}

void batch_allow(Batch *batch, int allowed) {
    Helpers *helpers = batch->helpers;
    pthread_mutex_lock(&helpers->lock);
    batch->allowed = allowed;
    helpers_grow(helpers);
    if (!helpers->thread_count) {
        batch->tasks[0].outcome = (Outcome){.error = "cannot start a thread", .is_inconclusive = true};
        batch->ready = 1;
        batch->count = batch->started = batch->ended = 1;
    }
    pthread_cond_broadcast(&helpers->changed);
    pthread_mutex_unlock(&helpers->lock);
}

int batch_poll(Batch *batch, unsigned *ready) {
    pthread_mutex_lock(&batch->helpers->lock);
    int count = batch->count;
    *ready = batch->ready;
    pthread_mutex_unlock(&batch->helpers->lock);
    return count;
}

Outcome batch_take(Batch *batch, int candidate) {
    pthread_mutex_lock(&batch->helpers->lock);
    batch->ready &= ~(1U << candidate);
    pthread_mutex_unlock(&batch->helpers->lock);
    return batch->tasks[candidate].outcome;
}

void batch_wait(Batch *batch) {
    Helpers *helpers = batch->helpers;
    pthread_mutex_lock(&helpers->lock);
    while (batch->ended < batch->started || batch_has_work(batch))
        pthread_cond_wait(&helpers->changed, &helpers->lock);
    pthread_mutex_unlock(&helpers->lock);
}

void batch_cancel(Batch *batch) {
    Helpers *helpers = batch->helpers;
    pthread_mutex_lock(&helpers->lock);
    batch->is_cancelled = true;
    for (int i = 0; i < batch->started; i++)
        if (batch->tasks[i].process) kill(batch->tasks[i].process, SIGKILL);
    while (batch->ended < batch->started) pthread_cond_wait(&helpers->changed, &helpers->lock);
    Batch **link = &helpers->batches;
    while (*link != batch) link = &(*link)->next;
    *link = batch->next;
    pthread_mutex_unlock(&helpers->lock);
    for (int i = 0; i < batch->started; i++)
        if (batch->ready >> i & 1) arena_free(&batch->tasks[i].outcome.build.arena);
}
