#include "runtime/tuner/helpers.h"

#include "compiler/libraries.h"
#include "runtime/core/environment.h"
#include "support/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, AMPLE_DESCRIPTORS = 256 };

// The driver's descriptors and the helpers' together pass the 64 that a process starts with room for. Linux
// takes tens of milliseconds to grow that table once a process has threads, and no time before.
__attribute__((constructor)) static void descriptor_table_grow(void) {
    int root = __libc_single_threaded ? open("/", O_PATH | O_CLOEXEC) : -1;
    if (root < 0) return;
    int last = fcntl(root, F_DUPFD_CLOEXEC, AMPLE_DESCRIPTORS - 1);
    if (last >= 0) close(last);
    close(root);
}

static int job_spawn(const Job *job, int notice, pid_t *process) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    error = posix_spawn_file_actions_adddup2(&actions, job->file, STDIN_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, notice, COMPILE_NOTICE_FILENO);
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
// Unreaped, the process keeps its number for as long as job_cancel may use it.
static bool process_has_ended(pid_t process, int options) {
    siginfo_t info = {0};
    return TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)process, &info, WEXITED | WNOWAIT | options)) != 0 ||
           info.si_pid;
}

// The helper's end may not close the pipe, since the program may have forked while it held both ends.
static bool job_await_notice(Job *job, int pipe) {
    while (TEMP_FAILURE_RETRY(poll(&(struct pollfd){pipe, POLLIN, 0}, 1, POLL_MILLISECONDS)) == 0)
        if (process_has_ended(job->process, WNOHANG)) return false;
    return read(pipe, &job->seconds, sizeof job->seconds) == sizeof job->seconds;
}

static void job_await_end(Job *job) {
    pid_t process = job->process;
    process_has_ended(process, 0);
    job_set_process(job, 0);
    struct rusage usage = {0};
    wait4(process, NULL, WNOHANG, &usage);
    job->seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

// Runs the helper until it has replied or ended. Returns an error number if it cannot start.
static int job_attend(Job *job) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return errno;
    pid_t process = 0;
    int error = job_spawn(job, ends[1], &process);
    close(ends[1]);
    if (!error) job_set_process(job, process);
    if (!error && !job_await_notice(job, ends[0])) job_await_end(job);
    close(ends[0]);
    return error;
}

static void job_exchange(void *context) {
    Job *job = context;
    size_t offset = job->file < 0 ? 0 : compile_job_send(&job->reply.build.arena, job->file, &job->message);
    int error = errno;
    arena_free(&job->reply.build.arena);
    if (!offset || (error = job_attend(job))) {
        job->error =
            arena_format(&job->reply.build.arena, "cannot run %s: %s", job->program, strerrordesc_np(error));
        return;
    }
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

// Of a helper that has replied, and has nothing left to do. The caller holds the lock.
static void helpers_reap(Helpers *helpers, pid_t process) {
    helpers->ending++;
    pthread_mutex_unlock(&helpers->lock);
    kill(process, SIGKILL);
    (void)TEMP_FAILURE_RETRY(waitpid(process, NULL, 0));
    pthread_mutex_lock(&helpers->lock);
    helpers->ending--;
    pthread_cond_broadcast(&helpers->changed);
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
        pid_t replied = job->process;
        job->process = 0;
        job_finish(job);
        if (replied) helpers_reap(helpers, replied);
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

void job_start(Job *job, Helpers *helpers) {
    job->program = arena_format(&job->arena, "%s/../libexec/kcc-helper", library_folder());
    job->environment = environment_copy(&job->arena); // the program may change its own meanwhile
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

// Work that is cut short leaves no child process behind.
static void job_abandon(Job *job) {
    Helpers *helpers = job->helpers;
    job_cancel(job);
    pthread_mutex_lock(&helpers->lock);
    while (!job->is_done || helpers->ending) pthread_cond_wait(&helpers->changed, &helpers->lock);
    pthread_mutex_unlock(&helpers->lock);
}

void job_free(Job *job) {
    if (job->helpers && !job->is_done) job_abandon(job);
    arena_free(&job->reply.build.arena);
    arena_free(&job->arena);
    free(job);
}
