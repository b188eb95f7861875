// Threads claim runs of blocks from a counter. A cooperative launch instead gives each block a thread of its
// own.
#include "runtime/cpu/workers.h"

#include "support/system.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { RUNS_PER_THREAD = 16 }; // enough to even out blocks of unequal cost

struct Job {
    CpuLaunch launch;
    uint64_t block_count, run_length;
    atomic_uint_fast64_t claimed;
    atomic_bool has_failed;
    int helpers;
    Job *next;
};

static void job_work(Job *job, Runner *runner) {
    for (uint64_t first; (first = atomic_fetch_add(&job->claimed, job->run_length)) < job->block_count;) {
        uint64_t end = first + job->run_length;
        if (!runner_run(runner, &job->launch, first, end < job->block_count ? end : job->block_count))
            job->has_failed = true;
    }
}

static void job_withdraw(Workers *workers, const Job *job) {
    Job **link = &workers->jobs;
    while (*link && *link != job) link = &(*link)->next;
    if (*link) *link = job->next;
}

static void *worker_main(void *context) {
    Workers *workers = context;
    Runner *runner = NULL;
    pthread_mutex_lock(&workers->lock);
    while (!workers->is_stopping) {
        Job *job = workers->jobs;
        if (!job) {
            pthread_cond_wait(&workers->work_came, &workers->lock);
            continue;
        }
        job->helpers++;
        pthread_mutex_unlock(&workers->lock);
        if (runner_prepare(&runner, job->launch.dispatch)) job_work(job, runner);
        pthread_mutex_lock(&workers->lock);
        job_withdraw(workers, job);
        if (--job->helpers == 0) pthread_cond_broadcast(&workers->helper_left);
    }
    pthread_mutex_unlock(&workers->lock);
    runner_free(runner);
    return NULL;
}

static void job_offer(Workers *workers, Job *job) {
    pthread_mutex_lock(&workers->lock);
    if (!workers->threads && (workers->threads = calloc((size_t)workers->capacity, sizeof(pthread_t))))
        while (workers->count < workers->capacity &&
               system_start_thread(&workers->threads[workers->count], worker_main, workers))
            workers->count++;
    job->next = workers->jobs;
    workers->jobs = job;
    bool needs_all = job->block_count > (uint64_t)workers->count;
    pthread_mutex_unlock(&workers->lock);
    if (needs_all) pthread_cond_broadcast(&workers->work_came);
    for (uint64_t i = 1; !needs_all && i < job->block_count; i++) pthread_cond_signal(&workers->work_came);
}

static void job_await(Workers *workers, Job *job) {
    pthread_mutex_lock(&workers->lock);
    job_withdraw(workers, job);
    while (job->helpers) pthread_cond_wait(&workers->helper_left, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

void workers_stop(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    pthread_cond_broadcast(&workers->work_came);
    pthread_mutex_unlock(&workers->lock);
    while (workers->count) pthread_join(workers->threads[--workers->count], NULL);
    free(workers->threads);
}

typedef struct Team {
    Job *job;
    Grid grid;
    bool is_complete; // every block has its thread; set before any starts
} Team;

typedef struct Member {
    Team *team;
    uint64_t block;
    Runner *runner;
    pthread_t thread;
} Member;

static void *member_main(void *context) {
    const Member *member = context;
    Team *team = member->team;
    grid_enter(&team->grid, member->block);
    if (team->is_complete &&
        !runner_run(member->runner, &team->job->launch, member->block, member->block + 1))
        team->job->has_failed = true;
    grid_leave(&team->grid);
    return NULL;
}

static bool team_run(Job *job) {
    Member *members = calloc(job->block_count, sizeof *members);
    if (!members) return false;
    Team team = {job, grid_make(job->block_count, job->launch.checker), false};
    job->launch.grid = &team.grid;
    uint64_t started = 0;
    pthread_mutex_lock(&team.grid.lock);
    for (; started < job->block_count; started++) {
        Member *member = &members[started];
        *member = (Member){.team = &team, .block = started};
        if (!runner_prepare(&member->runner, job->launch.dispatch) ||
            !system_start_thread(&member->thread, member_main, member))
            break;
    }
    team.is_complete = started == job->block_count;
    pthread_mutex_unlock(&team.grid.lock);
    for (uint64_t i = 0; i < started; i++) pthread_join(members[i].thread, NULL);
    for (uint64_t i = 0; i < job->block_count; i++) runner_free(members[i].runner);
    free(members);
    job->launch.grid = NULL;
    return team.is_complete && !job->has_failed;
}

bool workers_run(Workers *workers, Runner **runner, CpuLaunch launch) {
    const Dispatch *dispatch = launch.dispatch;
    Job job = {launch, .block_count = dispatch_blocks(dispatch)};
    if (dispatch->cooperative) return team_run(&job);
    if (!runner_prepare(runner, dispatch)) return false;
    if (job.block_count == 1 || !workers->capacity || launch.checker)
        return runner_run(*runner, &launch, 0, job.block_count);
    job.run_length = job.block_count / ((uint64_t)(workers->capacity + 1) * RUNS_PER_THREAD) + 1;
    job_offer(workers, &job);
    job_work(&job, *runner);
    job_await(workers, &job);
    return !job.has_failed;
}
