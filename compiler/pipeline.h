// One request on its way through the compiler.
#pragma once

#include "codegen/codegen.h"
#include "codegen/cpu/jit/jit.h"
#include "compiler/compiler.h"
#include "ir/pipeline/optimize.h"
#include "nvvm/nvvm.h"
#include "nvvm/preload.h"
#include "support/diagnostics.h"

typedef struct Pipeline {
    const CompilerRequest *request;
    CompilerResult *result;
    Arena *arena; // the result's
    CompilerStatus status;
    bool is_over_limit; // a pass found that a limit is exceeded, at `limit_location`
    Location limit_location;
    Sources sources;
    Diagnostics diagnostics;
    IrModule *module;
    const Jit *jit;        // for the cpu
    uint32_t first_kernel; // of the part that is lowered next, if the parts will be joined
    Text output;
    // What lies outside the arena; pipeline_release frees it.
    NvvmPreload preload;
    Vec(Arena *) job_arenas;
    CodegenOutput llvm;
    LLVMMemoryBufferRef bitcode;
    char *listing;
    void *object;
} Pipeline;

// Overwrites both. Neither may move from then on.
void pipeline_start(Pipeline *pipeline, const CompilerRequest *request, CompilerResult *result);
// Call it under arena_try, on a large stack.
void pipeline_run(Pipeline *pipeline);
void pipeline_run_guess(Pipeline *pipeline); // for CompilerVariant.is_guessed
void pipeline_release(Pipeline *pipeline);

// Its first and last steps. Like those below, they return whether to go on.
bool pipeline_read(Pipeline *pipeline);
bool pipeline_make_code(Pipeline *pipeline);

// The steps of making code.
bool pipeline_lower_module(Pipeline *pipeline, IrModule *module);
bool pipeline_make_gpu_code(Pipeline *pipeline);
// Lowers the module, and leaves the job, which must have its arena, ready for nvvm_build.
bool pipeline_prepare_job(Pipeline *pipeline, IrModule *module, NvvmJob *job);
bool pipeline_check_job(Pipeline *pipeline, const NvvmJob *job);

// For work on another thread. It lasts until pipeline_release.
Arena *pipeline_new_arena(Pipeline *pipeline);

bool pipeline_fail(Pipeline *pipeline, CompilerStatus status, const char *message);
bool pipeline_is_sound(Pipeline *pipeline);
// After passes or a verifier, which gave `error` or NULL.
bool pipeline_check(Pipeline *pipeline, const char *error);

bool pipeline_verifies(const Pipeline *pipeline);
Location pipeline_locate(Pipeline *pipeline, IrPosition position);
// As IrPassOptions.report.
void pipeline_report(void *context, IrFinding finding, IrPosition position, IrPosition related);

// Returns NULL, with the reason in `*error`.
const Jit *jit_open(const char **error);
