// Takes a finished module through LLVM to code for the cpu or a GPU.
#include "compiler/libraries.h"
#include "compiler/pipeline.h"
#include "frontend/frontend.h"
#include "image/embed.h"
#include "image/parts.h"
#include "ir/pipeline/partition.h"
#include "nvvm/nvvm.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <stdlib.h>

static bool module_lower(Pipeline *pipeline, IrModule *module) {
    const CompilerRequest *request = pipeline->request;
    CodegenOutput *llvm = &pipeline->llvm;
    CodegenOptions options = {.arch = request->target,
                              .line_tables = request->options.line_tables,
                              .may_assume = request->launches == IMAGE_SMALL_LAUNCHES && !request->variant,
                              .for_any_host = request->for_any_host};
    if (request->target == COMPILER_CPU) {
        const char *error;
        pipeline->jit = jit_open(&error);
        if (!pipeline->jit) return pipeline_fail(pipeline, COMPILER_NO_TOOLKIT, error);
        // A debugger should step through one thread at a time.
        if (!request->options.no_optimize && !options.line_tables) options.lanes = pipeline->jit->lanes();
    }
    codegen_module(module, &options, llvm);
    if (llvm->error)
        diagnostic_error(&pipeline->diagnostics, pipeline_locate(pipeline, llvm->error_position), "%s",
                         llvm->error);
    if (!pipeline_check(pipeline, pipeline_verifies(pipeline) ? codegen_verify(pipeline->arena, llvm) : NULL))
        return false;
    if (request->emit != COMPILER_EMIT_LLVM) return true;
    pipeline->listing = LLVMPrintModuleToString(llvm->module);
    text_add(&pipeline->output, pipeline->listing);
    return false;
}

static bool cpu_compile(Pipeline *pipeline) {
    if (!module_lower(pipeline, pipeline->module)) return false;
    if (pipeline->request->emit != COMPILER_EMIT_BINARY)
        return pipeline_fail(pipeline, COMPILER_BAD_SOURCE, "NVVM IR and PTX are for GPUs, not for the cpu");
    pipeline->bitcode = LLVMWriteBitcodeToMemoryBuffer(pipeline->llvm.module);
    size_t size;
    char message[JIT_MESSAGE_SIZE];
    pipeline->object =
        pipeline->jit->compile(LLVMGetBufferStart(pipeline->bitcode), LLVMGetBufferSize(pipeline->bitcode),
                               !pipeline->request->options.no_optimize, &size, message);
    if (!pipeline->object && !*message) arena_exhausted();
    if (!pipeline->object) return pipeline_fail(pipeline, COMPILER_INTERNAL_ERROR, message);
    text_append(&pipeline->output, pipeline->object, size);
    return true;
}

// NVIDIA's tools also refuse valid IR: a bad line of inline PTX, or more of some memory than a GPU has.
static bool job_check(Pipeline *pipeline, const NvvmJob *job) {
    return job->status == NVVM_DONE ||
           pipeline_fail(pipeline, job->status == NVVM_MISSING ? COMPILER_NO_TOOLKIT : COMPILER_BAD_SOURCE,
                         job->error);
}

// Leaves the job ready for nvvm_build.
static bool job_prepare(Pipeline *pipeline, IrModule *module, NvvmJob *job) {
    const CompilerRequest *request = pipeline->request;
    // NVVM IR as an output is one module, and fast math fuses everywhere.
    bool splits_math = request->emit != COMPILER_EMIT_NVVM && !module->fast_math && !module->has_unfused_math;
    if (!module_lower(pipeline, module)) return false;
    *job = (NvvmJob){.arena = job->arena,
                     .library_folder = library_folder(),
                     .arch = request->target,
                     .arch_suffix = request->target_suffix,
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
    return job_check(pipeline, job);
}

static void output_add(Text *output, const Text *image, bool is_part) {
    if (is_part && !output->length) parts_begin(output);
    if (is_part)
        field_add(output, image->data, image->length);
    else
        text_append(output, image->data, image->length);
}

static bool gpu_compile(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    IrModules parts =
        request->allows_parts ? ir_partition(pipeline->module) : (IrModules){&pipeline->module, 1, 1};
    NvvmJob *jobs = arena_array(pipeline->arena, NvvmJob, parts.count), *end = jobs + parts.count;
    for (uint32_t i = 0; i < parts.count; i++) {
        vec_push(pipeline->arena, &pipeline->job_arenas, arena_new(pipeline->arena, Arena));
        jobs[i].arena = vec_last(&pipeline->job_arenas);
        if (!job_prepare(pipeline, parts.items[i], &jobs[i])) return false;
    }
    if (request->emit == COMPILER_EMIT_NVVM) {
        output_add(&pipeline->output, &jobs->source, false);
        return true;
    }
    nvvm_build(jobs, parts.count, FRONTEND_STACK_SIZE);
    pipeline->result->ptx.arena = pipeline->arena;
    for (const NvvmJob *job = jobs; job < end && job_check(pipeline, job); job++) {
        output_add(&pipeline->output, job->assembles ? &job->cubin : &job->ptx, parts.count > 1);
        if (request->keep_ptx) output_add(&pipeline->result->ptx, &job->ptx, parts.count > 1);
    }
    return !pipeline->status;
}

bool pipeline_make_code(Pipeline *pipeline) {
    return (pipeline->request->target == COMPILER_CPU ? cpu_compile : gpu_compile)(pipeline);
}

void pipeline_release(Pipeline *pipeline) {
    vec_each (arena, &pipeline->job_arenas) arena_free(*arena);
    codegen_dispose(&pipeline->llvm);
    LLVMDisposeMemoryBuffer(pipeline->bitcode);
    LLVMDisposeMessage(pipeline->listing);
    free(pipeline->object);
}
