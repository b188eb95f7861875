// Lowers a finished module to LLVM, and takes that on to code for the cpu.
#include "compiler/pipeline.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <stdlib.h>

bool pipeline_lower_module(Pipeline *pipeline, IrModule *module) {
    const CompilerRequest *request = pipeline->request;
    CodegenOutput *llvm = &pipeline->llvm;
    CodegenOptions options = {.arch = request->target,
                              .line_tables = request->options.line_tables,
                              .may_assume = request->launches == IMAGE_SMALL_LAUNCHES && !request->variant,
                              .for_any_host = request->for_any_host,
                              .first_kernel = pipeline->first_kernel};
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
    if (!pipeline_lower_module(pipeline, pipeline->module)) return false;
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

bool pipeline_make_code(Pipeline *pipeline) {
    return (pipeline->request->target == COMPILER_CPU ? cpu_compile : pipeline_make_gpu_code)(pipeline);
}

void pipeline_release(Pipeline *pipeline) {
    nvvm_preload_end(&pipeline->preload);
    vec_each (arena, &pipeline->job_arenas) arena_free(*arena);
    codegen_dispose(&pipeline->llvm);
    LLVMDisposeMemoryBuffer(pipeline->bitcode);
    LLVMDisposeMessage(pipeline->listing);
    free(pipeline->object);
}
