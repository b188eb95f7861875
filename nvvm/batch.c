// Runs jobs on all cores, the longest first so that none is left to run alone at the end.
#include "nvvm/fused_math.h"
#include "nvvm/loop_signs.h"
#include "nvvm/nvvm.h"
#include "support/exit_guard.h"
#include "support/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

static NvvmStatus job_compile(NvvmJob *job) {
    job->ptx = (Text){.arena = job->arena};
    NvvmStatus status = nvvm_compile(job, &job->source, &job->ptx);
    Text math = {.arena = job->arena};
    if (!status && job->fused_source.length) status = nvvm_compile(job, &job->fused_source, &math);
    if (status) return status;
    if (math.length) fused_math_link(&job->ptx, &math);
    loop_signs_respell(&job->ptx);
    text_append(&job->ptx, job->appendix.data, job->appendix.length);
    return NVVM_DONE;
}

static void job_run(void *jobs, size_t index) {
    NvvmJob *job = ((NvvmJob **)jobs)[index];
    job->cubin = job->later_cubin = (Text){.arena = job->arena};
    if (job->source.length) job->status = job_compile(job);
    if (!job->status && job->assembles) job->status = nvvm_assemble(job, &job->ptx, &job->cubin);
    if (job->status || !job->later_arch) return;
    NvvmJob later = *job;
    later.arch = job->later_arch;
    job->status = nvvm_assemble(&later, &job->ptx, &job->later_cubin);
    job->error = later.error;
}

static int job_compare(const void *left, const void *right) {
    size_t a = (*(NvvmJob *const *)left)->source.length, b = (*(NvvmJob *const *)right)->source.length;
    return (a < b) - (a > b);
}

void nvvm_build(NvvmJob **jobs, size_t count, size_t stack_size) {
    if (!exit_guard_enter()) {
        for (size_t i = 0; i < count; i++) jobs[i]->status = NVVM_MISSING, jobs[i]->error = EXITING_MESSAGE;
        return;
    }
    qsort((void *)jobs, count, sizeof *jobs, job_compare);
    bool has_memory = parallel_for(count, stack_size, job_run, (void *)jobs);
    static atomic_bool has_run; // the libraries make more static objects at their first use
    if (!atomic_exchange(&has_run, true)) exit_guard_watch();
    exit_guard_leave();
    if (!has_memory) arena_exhausted();
}
