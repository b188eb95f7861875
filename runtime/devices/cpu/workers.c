// Threads claim runs of blocks from a counter. A cooperative launch instead gives each block a thread of its
// own, and a checker has one thread for all.
#include "runtime/devices/cpu/workers.h"

#include "runtime/devices/cpu/residents.h"
#include "support/system.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { RUNS_PER_THREAD = 16 }; // enough to even out blocks of unequal cost

struct Job {
    CpuLaunch launch;
    Blocks blocks;
    atomic_bool has_failed;
    int helpers;
    Job *next;
};

static void job_work(Job *job, Runner *runner) {
    if (!residents_run(runner, &job->launch)) job->has_failed = true;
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
    bool needs_all = job->blocks.end > (uint64_t)workers->count;
    pthread_mutex_unlock(&workers->lock);
    if (needs_all) pthread_cond_broadcast(&workers->work_came);
    for (uint64_t i = 1; !needs_all && i < job->blocks.end; i++) pthread_cond_signal(&workers->work_came);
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
    pthread_mutex_t gate; // held until every block has its thread, or cannot
    bool is_complete;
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
    pthread_mutex_lock(&team->gate);
    pthread_mutex_unlock(&team->gate);
    CpuLaunch launch = team->job->launch;
    launch.blocks = &(Blocks){member->block, member->block + 1, .run_length = 1};
    if (team->is_complete && !residents_run(member->runner, &launch)) team->job->has_failed = true;
    return NULL;
}

static bool team_run(Job *job) {
    uint64_t count = job->blocks.end, started = 0;
    Member *members = calloc(count, sizeof *members);
    if (!members) return false;
    Team team = {job, PTHREAD_MUTEX_INITIALIZER, false};
    pthread_mutex_lock(&team.gate);
    for (; started < count; started++) {
        Member *member = &members[started];
        *member = (Member){.team = &team, .block = started};
        if (!runner_prepare(&member->runner, job->launch.dispatch) ||
            !system_start_thread(&member->thread, member_main, member))
            break;
    }
    team.is_complete = started == count;
    pthread_mutex_unlock(&team.gate);
    for (uint64_t i = 0; i < started; i++) pthread_join(members[i].thread, NULL);
    for (uint64_t i = 0; i < count; i++) runner_free(members[i].runner);
    free(members);
    return team.is_complete && !job->has_failed;
}

bool workers_run(Workers *workers, Runner **runner, CpuLaunch launch) {
    const Dispatch *dispatch = launch.dispatch;
    uint64_t count = dispatch_block_count(dispatch);
    Job job = {launch, .blocks = {.end = count, .run_length = 1}};
    Grid grid = grid_make(count, launch.checker);
    job.launch.blocks = &job.blocks;
    if (dispatch->cooperative) job.launch.grid = &grid;
    if (dispatch->cooperative && !launch.checker) return team_run(&job);
    if (!runner_prepare(runner, dispatch)) return false;
    // A block that waits must not keep others from starting.
    if (!dispatch->cooperative && !dispatch->function->image->polls)
        job.blocks.run_length += count / ((uint64_t)(workers->capacity + 1) * RUNS_PER_THREAD);
    if (count == 1 || !workers->capacity || launch.checker) return residents_run(*runner, &job.launch);
    job_offer(workers, &job);
    job_work(&job, *runner);
    job_await(workers, &job);
    return !job.has_failed;
}
