// Threads take the jobs in turn. The caller is one of them, so the work is done even if no other starts.
#include "nvvm/fused_math.h"
#include "nvvm/loop_signs.h"
#include "nvvm/nvvm.h"
#include "support/exit_guard.h"
#include "support/system.h"

#include <stdatomic.h>
#include <sys/resource.h>

enum { MOST_THREADS = 16 };

typedef struct Batch {
    NvvmJob *jobs;
    size_t count;
    atomic_size_t next;
    atomic_bool lacks_memory;
} Batch;

static void job_run(void *context) {
    NvvmJob *job = context;
    job->ptx = job->cubin = (Text){.arena = job->arena};
    job->status = nvvm_compile(job, &job->source, &job->ptx);
    Text math = {.arena = job->arena};
    if (!job->status && job->fused_source.length) job->status = nvvm_compile(job, &job->fused_source, &math);
    if (job->status) return;
    if (math.length) fused_math_link(&job->ptx, &math);
    loop_signs_respell(&job->ptx);
    text_append(&job->ptx, job->appendix.data, job->appendix.length);
    if (job->assembles) job->status = nvvm_assemble(job, &job->ptx, &job->cubin);
}

static void *batch_work(void *context) {
    Batch *batch = context;
    for (size_t index; (index = batch->next++) < batch->count;)
        if (!arena_try(job_run, &batch->jobs[index])) batch->lacks_memory = true;
    return NULL;
}

// A thread's stack and heap reserve far more addresses than they use, and the libraries abort without them.
static size_t threads_allowed(void) {
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) != 0 || addresses.rlim_cur != RLIM_INFINITY) return 1;
    return system_cores() < MOST_THREADS ? (size_t)system_cores() : MOST_THREADS;
}

void nvvm_build(NvvmJob *jobs, size_t count, size_t stack_size) {
    if (!exit_guard_enter()) {
        jobs->status = NVVM_MISSING;
        jobs->error = EXITING_MESSAGE;
        return;
    }
    Batch batch = {.jobs = jobs, .count = count};
    pthread_t threads[MOST_THREADS];
    size_t started = 0, allowed = count > 1 ? threads_allowed() : 1;
    while (started + 1 < allowed && started + 1 < count &&
           system_start_deep_thread(&threads[started], stack_size, batch_work, &batch))
        started++;
    batch_work(&batch);
    while (started) pthread_join(threads[--started], NULL);
    static atomic_bool has_run; // the libraries make more static objects at their first use
    if (!atomic_exchange(&has_run, true)) exit_guard_watch();
    exit_guard_leave();
    if (batch.lacks_memory) arena_exhausted();
}
