// Threads claim runs of blocks from a counter. A cooperative launch instead gives each block a thread of its
// own.
#include "runtime/cpu/workers.h"

#include "runtime/system.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { RUNS_PER_THREAD = 16 }; // enough to even out blocks of unequal cost

struct Job {
    const Dispatch *dispatch;
    const void *slots;
    uint64_t block_count, run_length;
    atomic_uint_fast64_t claimed;
    int helpers;
    Job *next;
};

static void job_work(Job *job, Runner *runner) {
    for (uint64_t first; (first = atomic_fetch_add(&job->claimed, job->run_length)) < job->block_count;) {
        uint64_t end = first + job->run_length;
        runner_run(runner, job->dispatch, job->slots, NULL, first,
                   end < job->block_count ? end : job->block_count);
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
        if (runner_prepare(&runner, job->dispatch)) job_work(job, runner);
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
    pthread_cond_broadcast(&workers->work_came);
    pthread_mutex_unlock(&workers->lock);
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
    const Job *job;
    GridBarrier barrier;
    bool is_complete; // every block has its thread; read under the barrier's lock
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
    pthread_mutex_lock(&team->barrier.lock);
    bool runs = team->is_complete;
    pthread_mutex_unlock(&team->barrier.lock);
    if (runs)
        runner_run(member->runner, team->job->dispatch, team->job->slots, &team->barrier, member->block,
                   member->block + 1);
    grid_barrier_leave(&team->barrier);
    return NULL;
}

static bool team_run(const Job *job) {
    Member *members = calloc(job->block_count, sizeof *members);
    if (!members) return false;
    Team team = {
        job, {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .running = job->block_count}, false};
    uint64_t started = 0;
    pthread_mutex_lock(&team.barrier.lock);
    for (; started < job->block_count; started++) {
        Member *member = &members[started];
        *member = (Member){.team = &team, .block = started};
        if (!runner_prepare(&member->runner, job->dispatch) ||
            !system_start_thread(&member->thread, member_main, member))
            break;
    }
    team.is_complete = started == job->block_count;
    pthread_mutex_unlock(&team.barrier.lock);
    for (uint64_t i = 0; i < job->block_count; i++) {
        if (i < started) pthread_join(members[i].thread, NULL);
        runner_free(members[i].runner);
    }
    free(members);
    return team.is_complete;
}

bool workers_run(Workers *workers, Runner **runner, const Dispatch *dispatch, const void *slots) {
    Job job = {dispatch, slots,
               .block_count = (uint64_t)dispatch->grid[0] * dispatch->grid[1] * dispatch->grid[2]};
    if (dispatch->cooperative) return team_run(&job);
    if (!runner_prepare(runner, dispatch)) return false;
    job.run_length = job.block_count / ((uint64_t)(workers->capacity + 1) * RUNS_PER_THREAD) + 1;
    bool is_shared = job.block_count > 1 && workers->capacity > 0;
    if (is_shared) job_offer(workers, &job);
    job_work(&job, *runner);
    if (is_shared) job_await(workers, &job);
    return true;
}
