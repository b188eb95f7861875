// The one way from source to code, for the command and the runtime alike. Each step returns whether to go on:
// it stops on failure, or when it has made what the request asks for.
#include "compiler/pipeline.h"
#include "compiler/libraries.h"
#include "frontend/frontend.h"
#include "image/embed.h"
#include "image/parts.h"
#include "ir/divide.h"
#include "ir/optimize.h"
#include "ir/portable.h"
#include "ir/text.h"
#include "ir/watch/watch.h"
#include "nvvm/nvvm.h"
#include "support/file.h"

#include <errno.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <stdlib.h>
#include <string.h>

// The lines after the first, as in another tool's log, become notes.
static bool fail(Pipeline *pipeline, CompilerStatus status, const char *message) {
    pipeline->status = status;
    char *rest = arena_string(pipeline->arena, message, strlen(message));
    diagnostic_error(&pipeline->diagnostics, 0, "%s%s",
                     status == COMPILER_INTERNAL_ERROR ? "internal error in kcc: " : "", strsep(&rest, "\n"));
    while (rest && *rest) diagnostic_note(&pipeline->diagnostics, 0, "%s", strsep(&rest, "\n"));
    return false;
}

static bool source_is_sound(Pipeline *pipeline) {
    if (pipeline->diagnostics.error_count && !pipeline->status) pipeline->status = COMPILER_BAD_SOURCE;
    return !pipeline->status;
}

static bool verifies(const Pipeline *pipeline) {
#ifdef NDEBUG
    return pipeline->request->options.verify;
#else
    return pipeline != NULL;
#endif
}

static bool path_ends(const char *path, const char *ending) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot, ending) == 0;
}

static bool options_apply(Pipeline *pipeline) {
    const CompilerOptions *options = &pipeline->request->options;
    pipeline->diagnostics.options =
        (DiagnosticOptions){.colour = options->color, .no_warnings = options->no_warnings};
    for (uint32_t i = 0; i < options->warnings.count; i++)
        if (!diagnostic_options_apply(&pipeline->diagnostics.options, options->warnings.items[i]))
            diagnostic_error(&pipeline->diagnostics, 0, "unknown warning option '-W%s'",
                             options->warnings.items[i]);
    return source_is_sound(pipeline);
}

static bool ir_read(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    Text text = {.arena = pipeline->arena};
    if (!request->text && !file_read(AT_FDCWD, request->path, &text)) {
        if (errno == ENOMEM) arena_exhausted();
        return fail(pipeline, COMPILER_NO_FILE,
                    arena_format(pipeline->arena, "cannot read '%s': %s", request->path, strerror(errno)));
    }
    const char *error = NULL;
    pipeline->module = ir_parse(pipeline->arena, request->text ? request->text : text_string(&text), &error);
    if (pipeline->module) error = ir_check_portable(pipeline->module);
    return !error ||
           fail(pipeline, COMPILER_BAD_SOURCE,
                arena_format(pipeline->arena, "%s: %s", request->path ? request->path : "IR", error));
}

static FrontendOptions frontend_options(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    const CompilerOptions *options = &request->options;
    PreprocessorHeader *headers = arena_array(pipeline->arena, PreprocessorHeader, options->header_count);
    for (uint32_t i = 0; i < options->header_count; i++)
        headers[i] = (PreprocessorHeader){options->headers[i].name, options->headers[i].text};
    FrontendInstance *instances = arena_array(pipeline->arena, FrontendInstance, request->instance_count);
    for (uint32_t i = 0; i < request->instance_count; i++)
        instances[i] = (FrontendInstance){request->instances[i].kernel, request->instances[i].arguments};
    return (FrontendOptions){
        .source = {.path = request->path,
                   .text = request->text,
                   .length = request->text ? strlen(request->text) : 0,
                   .cuda = path_ends(request->path, ".cu") || path_ends(request->path, ".cuh"),
                   .arch = request->target,
                   .include_folders = options->include_folders.items,
                   .include_folder_count = options->include_folders.count,
                   .defines = options->defines.items,
                   .define_count = options->defines.count,
                   .headers = headers,
                   .header_count = options->header_count,
                   .kernels = request->kernels.items,
                   .kernel_count = request->kernels.count},
        .instances = instances,
        .instance_count = request->instance_count,
        .syntax_tree = request->emit == COMPILER_EMIT_AST ? &pipeline->output : NULL};
}

static bool source_read(Pipeline *pipeline) {
    CompilerResult *result = pipeline->result;
    FrontendOptions options = frontend_options(pipeline);
    FrontendResult built = frontend_compile(pipeline->arena, &options, &pipeline->diagnostics);
    vec_each (input, &built.preprocessed.inputs)
        vec_push(pipeline->arena, &result->dependencies,
                 (CompilerDependency){input->path, input->found, input->hash});
    result->depends_on_target = built.preprocessed.used_arch;
    if (!pipeline->request->text && !(result->dependencies.count && result->dependencies.items[0].found))
        pipeline->status = COMPILER_NO_FILE;
    pipeline->module = built.module;
    return source_is_sound(pipeline) && built.module;
}

static Location position_locate(Pipeline *pipeline, IrPosition position) {
    if (!position.line || position.file >= pipeline->module->files.count) return 0;
    return source_locate(&pipeline->sources, (SourcePosition){pipeline->module->files.items[position.file],
                                                              position.line, position.column});
}

static void finding_report(void *context, IrFinding finding, IrPosition position, IrPosition related) {
    Pipeline *pipeline = context;
    Diagnostics *diagnostics = &pipeline->diagnostics;
    Location location = position_locate(pipeline, position), cause = position_locate(pipeline, related);
    switch (finding) {
    case IR_FINDING_DIVERGENT_BARRIER:
        diagnostic_warning(diagnostics, WARNING_DIVERGENT_BARRIER, location,
                           "every thread of the block must reach this barrier, but some may not");
        if (cause) diagnostic_note(diagnostics, cause, "this condition differs between threads");
        break;
    case IR_FINDING_NOT_LAUNCH_VALUE:
        diagnostic_error(diagnostics, location,
                         "this extent must be known at launch: make it from constants, scalar parameters, "
                         "bound extents and blockDim");
        break;
    case IR_FINDING_NOT_UNROLLED:
        diagnostic_warning(diagnostics, WARNING_UNROLL_LIMIT, location,
                           "this loop is not unrolled as asked, since that would add too many instructions");
        break;
    case IR_FINDING_OVER_LIMIT:
        pipeline->is_over_limit = true;
        pipeline->limit_location = location;
        break;
    }
}

static IrPassOptions pass_options(Pipeline *pipeline) {
    return (IrPassOptions){.optimize = !pipeline->request->options.no_optimize,
                           .launches = pipeline->request->launches,
                           .verify = verifies(pipeline),
                           .report = finding_report,
                           .context = pipeline};
}

static bool passes_check(Pipeline *pipeline, const char *error) {
    pipeline->result->manifest = pipeline->module->manifest;
    if (pipeline->is_over_limit)
        diagnostic_error(&pipeline->diagnostics, pipeline->limit_location, "%s", error);
    return source_is_sound(pipeline) && (!error || fail(pipeline, COMPILER_INTERNAL_ERROR, error));
}

static bool module_prepare(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    IrPassOptions options = pass_options(pipeline);
    if (!request->is_prepared) {
        pipeline->module->fast_math |= request->options.fast_math;
        codegen_name_kernels(pipeline->module);
        if (request->options.watch && !passes_check(pipeline, ir_watch(pipeline->module, &options)))
            return false;
        if (!passes_check(pipeline, ir_prepare(pipeline->module, &options))) return false;
    }
    Text kept = {.arena = pipeline->arena},
         *text = request->emit == COMPILER_EMIT_IR ? &pipeline->output : &kept;
    if (request->keep_ir || text != &kept) ir_print(text, pipeline->module);
    pipeline->result->ir = text->data;
    return text == &kept;
}

static bool module_finish(Pipeline *pipeline) {
    const CompilerVariant *variant = pipeline->request->variant;
    IrPassOptions options = pass_options(pipeline);
    const char *error = variant ? ir_finish_variant(pipeline->module, &options, variant->symbol,
                                                    &variant->facts, variant->candidate)
                                : ir_finish(pipeline->module, &options);
    if (error == ir_no_such_variant) return fail(pipeline, COMPILER_BAD_SOURCE, error);
    return passes_check(pipeline, error) && pipeline->request->emit != COMPILER_EMIT_NOTHING;
}

static bool module_lower(Pipeline *pipeline, IrModule *module) {
    const CompilerRequest *request = pipeline->request;
    CodegenOutput *llvm = &pipeline->llvm;
    CodegenOptions options = {.arch = request->target,
                              .line_tables = request->options.line_tables,
                              .may_assume = request->launches == IMAGE_SMALL_LAUNCHES && !request->variant};
    if (request->target == COMPILER_CPU) {
        const char *error;
        pipeline->native = native_open(&error);
        if (!pipeline->native) return fail(pipeline, COMPILER_NO_TOOLKIT, error);
        // A debugger should step through one thread at a time.
        if (!request->options.no_optimize && !options.line_tables) options.lanes = pipeline->native->lanes();
    }
    codegen_module(module, &options, llvm);
    if (llvm->error)
        diagnostic_error(&pipeline->diagnostics, position_locate(pipeline, llvm->error_position), "%s",
                         llvm->error);
    if (!passes_check(pipeline, verifies(pipeline) ? codegen_verify(pipeline->arena, llvm) : NULL))
        return false;
    if (request->emit != COMPILER_EMIT_LLVM) return true;
    pipeline->listing = LLVMPrintModuleToString(llvm->module);
    text_add(&pipeline->output, pipeline->listing);
    return false;
}

static bool cpu_compile(Pipeline *pipeline) {
    if (!module_lower(pipeline, pipeline->module)) return false;
    if (pipeline->request->emit != COMPILER_EMIT_BINARY)
        return fail(pipeline, COMPILER_BAD_SOURCE, "NVVM IR and PTX are for GPUs, not for the cpu");
    pipeline->bitcode = LLVMWriteBitcodeToMemoryBuffer(pipeline->llvm.module);
    size_t size;
    char message[NATIVE_MESSAGE_SIZE];
    pipeline->object =
        pipeline->native->compile(LLVMGetBufferStart(pipeline->bitcode), LLVMGetBufferSize(pipeline->bitcode),
                                  !pipeline->request->options.no_optimize, &size, message);
    if (!pipeline->object && !*message) arena_exhausted();
    if (!pipeline->object) return fail(pipeline, COMPILER_INTERNAL_ERROR, message);
    text_append(&pipeline->output, pipeline->object, size);
    return true;
}

// NVIDIA's tools also refuse sound IR: a bad line of inline PTX, or more of some memory than a GPU has.
static bool job_check(Pipeline *pipeline, const NvvmJob *job) {
    return job->status == NVVM_DONE ||
           fail(pipeline, job->status == NVVM_MISSING ? COMPILER_NO_TOOLKIT : COMPILER_BAD_SOURCE,
                job->error);
}

// Leaves the job ready for nvvm_build.
static bool job_prepare(Pipeline *pipeline, IrModule *module, NvvmJob *job) {
    const CompilerRequest *request = pipeline->request;
    if (!module_lower(pipeline, module)) return false;
    *job = (NvvmJob){.arena = job->arena,
                     .library_folder = library_folder(),
                     .arch = request->target,
                     .arch_suffix = request->target_suffix,
                     .optimize = !request->options.no_optimize,
                     .fast_math = module->fast_math,
                     .line_tables = request->options.line_tables,
                     .uses_libdevice = pipeline->llvm.uses_libdevice,
                     .verify = verifies(pipeline) || pipeline->llvm.has_assembly,
                     .assembles = request->emit == COMPILER_EMIT_BINARY,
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
        request->allows_parts ? ir_divide(pipeline->module) : (IrModules){&pipeline->module, 1, 1};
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

void pipeline_run(Pipeline *pipeline) {
    const CompilerRequest *request = pipeline->request;
    bool is_ir = request->is_prepared || path_ends(request->path, ".kir");
    if (!options_apply(pipeline) || !(is_ir ? ir_read : source_read)(pipeline)) return;
    if (request->only) pipeline->module = ir_keep_kernel(pipeline->module, request->only);
    if (!module_prepare(pipeline) || !module_finish(pipeline)) return;
    (request->target == COMPILER_CPU ? cpu_compile : gpu_compile)(pipeline);
}

void pipeline_release(Pipeline *pipeline) {
    vec_each (arena, &pipeline->job_arenas) arena_free(*arena);
    codegen_dispose(&pipeline->llvm);
    LLVMDisposeMemoryBuffer(pipeline->bitcode);
    LLVMDisposeMessage(pipeline->listing);
    free(pipeline->object);
}
