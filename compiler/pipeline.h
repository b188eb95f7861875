// One request on its way through the compiler.
#pragma once

#include "codegen/codegen.h"
#include "codegen/native/native.h"
#include "compiler/compiler.h"
#include "support/diagnostics.h"

typedef struct Pipeline {
    const CompilerRequest *request;
    CompilerResult *result;
    Arena *arena; // the result's
    CompilerStatus status;
    bool is_over_limit; // a pass found one passed, here:
    Location limit_location;
    Sources sources;
    Diagnostics diagnostics;
    IrModule *module;
    const Native *native; // for the cpu
    Text output;
    // What lies outside the arena; pipeline_release frees it.
    Vec(Arena *) job_arenas;
    CodegenOutput llvm;
    LLVMMemoryBufferRef bitcode;
    char *listing;
    void *object;
} Pipeline;

// Call it under arena_try, on a large stack.
void pipeline_run(Pipeline *pipeline);
void pipeline_release(Pipeline *pipeline);

// Returns NULL, with the reason in `*error`.
const Native *native_open(const char **error);
