// Takes a finished module to PTX and cubins. A large one is built in parts, on all cores.
#include "compiler/candidates.h"
#include "compiler/libraries.h"
#include "frontend/frontend.h"
#include "image/embed.h"
#include "image/parts.h"
#include "ir/pipeline/partition.h"
#include "nvvm/join.h"

// NVIDIA's tools also refuse valid IR: a bad line of inline PTX, or more of some memory than a GPU has.
bool pipeline_check_job(Pipeline *pipeline, const NvvmJob *job) {
    return job->status == NVVM_DONE ||
           pipeline_fail(pipeline, job->status == NVVM_MISSING ? COMPILER_NO_TOOLKIT : COMPILER_BAD_SOURCE,
                         job->error);
}

bool pipeline_prepare_job(Pipeline *pipeline, IrModule *module, NvvmJob *job) {
    const CompilerRequest *request = pipeline->request;
    // NVVM IR as an output is one module, and fast math fuses everywhere.
    bool splits_math = request->emit != COMPILER_EMIT_NVVM && !module->fast_math && !module->has_unfused_math;
    if (!pipeline_lower_module(pipeline, module)) return false;
    *job = (NvvmJob){.arena = job->arena,
                     .library_folder = library_folder(),
                     .arch = request->target,
                     .arch_suffix = request->target_suffix,
                     .later_arch = request->later_target,
                     .optimize = !request->options.no_optimize,
                     .fast_math = module->fast_math,
                     .line_tables = request->options.line_tables,
                     .uses_libdevice = pipeline->llvm.uses_libdevice,
                     .verify = pipeline_verifies(pipeline) || pipeline->llvm.has_assembly,
                     .assembles = request->emit == COMPILER_EMIT_BINARY,
                     .splits_math = splits_math,
                     .source = {.arena = job->arena},
                     .appendix = {.arena = job->arena}};
    embed_manifest(&job->appendix, &module->manifest);
    job->status = nvvm_write(job, pipeline->llvm.module, &job->source);
    codegen_dispose(&pipeline->llvm);
    return pipeline_check_job(pipeline, job);
}

Arena *pipeline_new_arena(Pipeline *pipeline) {
    vec_push(pipeline->arena, &pipeline->job_arenas, arena_new(pipeline->arena, Arena));
    return vec_last(&pipeline->job_arenas);
}

// Each part numbers the files of its line tables in its own way.
static bool request_joins_parts(const CompilerRequest *request) {
    return request->for_any_host && request->emit >= COMPILER_EMIT_PTX && !request->options.line_tables;
}

static bool parts_join(Pipeline *pipeline, IrModules parts, const NvvmJob *jobs) {
    PtxJoin join = {.whole = {.arena = pipeline->arena}};
    ImageManifest *manifest = &pipeline->result->manifest;
    manifest->kernels.count = 0;
    vec_detach(pipeline->arena, &manifest->kernels);
    for (uint32_t i = 0; i < parts.count; i++) {
        ptx_join_add(&join, &jobs[i].ptx);
        vec_each (kernel, &parts.items[i]->manifest.kernels)
            vec_push(pipeline->arena, &manifest->kernels, *kernel);
    }
    embed_manifest(&join.whole, manifest);
    pipeline->output = join.whole;
    if (pipeline->request->emit == COMPILER_EMIT_PTX) return true;
    NvvmJob whole = *jobs;
    whole.source.length = 0;
    whole.ptx = join.whole;
    whole.assembles = whole.uses_all_cores = true;
    nvvm_build(&(NvvmJob *){&whole}, 1, FRONTEND_STACK_SIZE);
    if (!pipeline_check_job(pipeline, &whole)) return false;
    pipeline->output.length = 0;
    text_append(&pipeline->output, whole.cubin.data, whole.cubin.length);
    return true;
}

static void output_add(Text *output, const Text *image, bool is_part) {
    if (is_part && !output->length) parts_begin(output);
    if (is_part)
        field_add(output, image->data, image->length);
    else
        text_append(output, image->data, image->length);
}

static void parts_keep(Pipeline *pipeline, const NvvmJob *jobs, uint32_t count) {
    CompilerResult *result = pipeline->result;
    result->ptx = result->later_cubin = (Text){.arena = pipeline->arena};
    for (const NvvmJob *job = jobs; job < jobs + count; job++) {
        output_add(&pipeline->output, job->assembles ? &job->cubin : &job->ptx, count > 1);
        if (pipeline->request->keep_ptx) output_add(&result->ptx, &job->ptx, count > 1);
        if (job->later_arch) output_add(&result->later_cubin, &job->later_cubin, count > 1);
    }
}

bool pipeline_make_gpu_code(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    Candidates candidates = request->keep_candidates ? candidates_choose(pipeline) : (Candidates){0};
    IrModules parts = request->allows_parts || request_joins_parts(request)
                          ? ir_partition(pipeline->module)
                          : (IrModules){&pipeline->module, 1, 1};
    bool joins = parts.count > 1 && !request->allows_parts;
    NvvmJob *jobs = arena_array(pipeline->arena, NvvmJob, parts.count);
    NvvmJobs queue = {0};
    for (uint32_t i = 0; i < parts.count; i++) {
        jobs[i].arena = pipeline_new_arena(pipeline);
        if (!pipeline_prepare_job(pipeline, parts.items[i], &jobs[i])) return false;
        if (joins) {
            jobs[i].assembles = false;
            jobs[i].appendix.length = 0;
            pipeline->first_kernel += parts.items[i]->manifest.kernels.count;
        }
        vec_push(pipeline->arena, &queue, &jobs[i]);
    }
    if (request->emit == COMPILER_EMIT_NVVM) {
        output_add(&pipeline->output, &jobs->source, false);
        return true;
    }
    vec_each (candidate, &candidates) vec_push(pipeline->arena, &queue, &(*candidate)->job);
    nvvm_build(queue.items, queue.count, FRONTEND_STACK_SIZE);
    for (uint32_t i = 0; i < parts.count; i++)
        if (!pipeline_check_job(pipeline, &jobs[i])) return false;
    if (joins) return parts_join(pipeline, parts, jobs);
    parts_keep(pipeline, jobs, parts.count);
    candidates_keep(pipeline, &candidates);
    return true;
}
