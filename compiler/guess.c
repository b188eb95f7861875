// Builds the one candidate that a kernel is likeliest to want, before it has been launched. Its guess needs
// the general variant's guards, so that goes through the passes first.
#include "compiler/candidates.h"
#include "frontend/frontend.h"
#include "image/embed.h"

static bool guess_build(Pipeline *pipeline, Proposal *proposal) {
    if (!proposal) return pipeline_fail(pipeline, COMPILER_BAD_SOURCE, "no variant promises enough");
    NvvmJob *job = &proposal->job;
    nvvm_build(&job, 1, FRONTEND_STACK_SIZE);
    if (!pipeline_check_job(pipeline, job)) return false;
    Text *output = &pipeline->output;
    output->length = 0;
    text_append(output, job->cubin.data, job->cubin.length);
    const char *error =
        embed_extract(pipeline->arena, output->data, output->length, &pipeline->result->manifest, &(bool){0});
    return !error || pipeline_fail(pipeline, COMPILER_INTERNAL_ERROR, error);
}

void pipeline_run_guess(Pipeline *pipeline) {
    CompilerRequest *general = arena_copy(pipeline->arena, pipeline->request, sizeof *general);
    const char *symbol = general->variant->symbol;
    general->variant = NULL;
    general->emit = COMPILER_EMIT_FINISHED_IR;
    pipeline->request = general;
    pipeline_run(pipeline);
    if (!pipeline->status) guess_build(pipeline, candidate_guess(pipeline, symbol));
}
