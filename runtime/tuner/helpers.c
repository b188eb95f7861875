#include "runtime/tuner/helpers.h"

#include "compiler/libraries.h"
#include "support/system.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int job_spawn(const Job *job, pid_t *process) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&actions, job->file, STDIN_FILENO);
    for (int output = STDOUT_FILENO; !error && output <= STDERR_FILENO; output++)
        error = posix_spawn_file_actions_addopen(&actions, output, "/dev/null", O_WRONLY, 0);
    char *arguments[] = {job->program, NULL};
    if (!error) error = posix_spawn(process, arguments[0], &actions, NULL, arguments, job->environment);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void job_set_process(Job *job, pid_t process) {
    pthread_mutex_lock(&job->helpers->lock);
    job->process = process;
    if (process && job->is_cancelled) kill(process, SIGKILL);
    pthread_mutex_unlock(&job->helpers->lock);
}

// The exit status is not asked for, since a program that ignores SIGCHLD or reaps every child takes it away.
static void job_await(Job *job, pid_t process) {
    job_set_process(job, process);
    // Unreaped, the process keeps its number for as long as job_cancel may use it.
    siginfo_t info;
    (void)TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)process, &info, WEXITED | WNOWAIT));
    job_set_process(job, 0);
    struct rusage usage = {0};
    wait4(process, NULL, WNOHANG, &usage);
    job->seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void job_exchange(void *context) {
    Job *job = context;
    size_t offset = job->file < 0 ? 0 : compile_job_send(&job->reply.build.arena, job->file, &job->message);
    int error = errno;
    arena_free(&job->reply.build.arena);
    pid_t process = 0;
    if (!offset || (error = job_spawn(job, &process))) {
        job->error =
            arena_format(&job->reply.build.arena, "cannot run %s: %s", job->program, strerrordesc_np(error));
        return;
    }
    job_await(job, process);
    if (!reply_receive(job->file, offset, &job->reply)) return;
    job->error = job->reply.error;
    job->is_inconclusive = false;
}

static void job_run(Job *job) {
    job->error = "its compiler was killed, or crashed";
    job->file = memfd_create("kcc-compile-job", MFD_CLOEXEC);
    (void)arena_try(job_exchange, job);
    if (job->file >= 0) close(job->file);
}

// The caller holds the lock.
static void job_finish(Job *job) {
    job->helpers->unfinished--;
    pthread_cond_broadcast(&job->helpers->changed);
    job->is_done = true;
}

static void *helpers_work(void *context) {
    Helpers *helpers = context;
    pthread_mutex_lock(&helpers->lock);
    while (!helpers->is_stopping) {
        Job *job = helpers->queue;
        if (!job) {
            pthread_cond_wait(&helpers->changed, &helpers->lock);
            continue;
        }
        helpers->queue = job->next_queued;
        pthread_mutex_unlock(&helpers->lock);
        job_run(job);
        pthread_mutex_lock(&helpers->lock);
        job_finish(job);
    }
    pthread_mutex_unlock(&helpers->lock);
    return NULL;
}

void helpers_start(Helpers *helpers) {
    int cores = system_cores();
    *helpers = (Helpers){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                         .limit = cores < MAX_HELPERS ? cores : MAX_HELPERS};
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

void job_start(Job *job, Helpers *helpers) {
    job->program = arena_format(&job->arena, "%s/../libexec/kcc-helper", library_folder());
    job->environment = environment_copy(&job->arena);
    job->error = "cannot start a thread";
    job->is_inconclusive = true;
    job->helpers = helpers;
    pthread_mutex_lock(&helpers->lock);
    if (++helpers->unfinished > helpers->thread_count && helpers->thread_count < helpers->limit)
        helpers->thread_count +=
            system_start_thread(&helpers->threads[helpers->thread_count], helpers_work, helpers);
    if (helpers->thread_count) {
        Job **link = &helpers->queue;
        while (*link && (*link)->priority >= job->priority) link = &(*link)->next_queued;
        job->next_queued = *link;
        *link = job;
        pthread_cond_broadcast(&helpers->changed);
    } else {
        job_finish(job);
    }
    pthread_mutex_unlock(&helpers->lock);
}

void job_wait(Job *job) {
    pthread_mutex_lock(&job->helpers->lock);
    while (!job->is_done) pthread_cond_wait(&job->helpers->changed, &job->helpers->lock);
    pthread_mutex_unlock(&job->helpers->lock);
}

void job_cancel(Job *job) {
    if (!job->helpers) return;
    pthread_mutex_lock(&job->helpers->lock);
    job->is_cancelled = true;
    if (job->process) kill(job->process, SIGKILL);
    Job **link = &job->helpers->queue;
    while (*link && *link != job) link = &(*link)->next_queued;
    if (*link) {
        *link = job->next_queued;
        job_finish(job);
    }
    pthread_mutex_unlock(&job->helpers->lock);
}

void job_free(Job *job) {
    job_cancel(job);
    if (job->helpers) job_wait(job);
    arena_free(&job->reply.build.arena);
    arena_free(&job->arena);
    free(job);
}
