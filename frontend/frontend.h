// The front end in one call: source text to tokens, a syntax tree, a checked tree and then IR.
#pragma once

#include "frontend/preprocessor/preprocessor.h"
#include "ir/ir.h"

// Enough for all that nests no deeper than LIMIT_NESTING.
enum { FRONTEND_STACK_SIZE = 64 << 20 };

typedef struct FrontendInstance {
    const char *kernel;
    const char *arguments; // the types' names, then the [specialize] values: "float,3"
} FrontendInstance;

typedef struct FrontendOptions {
    PreprocessorOptions source; // where its `kernels` names any, only those are built
    const FrontendInstance *instances;
    size_t instance_count;
    Text *syntax_tree; // if set, gets the tree as text, and nothing is checked or lowered
} FrontendOptions;

typedef struct FrontendResult {
    IrModule *module;          // NULL after an error, and with `syntax_tree`
    Preprocessed preprocessed; // set after errors too
} FrontendResult;

// Builds every kernel that is no template, and the instances. Call it under arena_try.
FrontendResult frontend_compile(Arena *arena, const FrontendOptions *options, Diagnostics *diagnostics);
