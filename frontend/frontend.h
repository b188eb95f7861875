// The front end in one call: source text to tokens, a syntax tree, a checked tree and then IR.
#pragma once

#include "frontend/preprocessor/preprocessor.h"
#include "ir/ir.h"

// Enough for all that nests no deeper than LIMIT_NESTING.
enum { FRONTEND_STACK_SIZE = 64 << 20 };

typedef struct FrontendOptions {
    PreprocessorOptions source; // where its `kernels` names any, only those are built

    Text *syntax_tree; // if set, gets the tree as text, and nothing is checked or lowered
} FrontendOptions;

typedef struct FrontendResult {
    IrModule *module;          // NULL after an error, and with `syntax_tree`
    Preprocessed preprocessed; // set after errors too
} FrontendResult;

// The phases before the parser. The tokens are the built-in declarations, TOKEN_PRELUDE_END, the source and
// TOKEN_END. After an error the source is left out, since it could only give more messages about that
// mistake.
Preprocessed frontend_preprocess(const PreprocessorOptions *options, Names *names, Diagnostics *diagnostics);

// Builds every kernel that is no template, and the instances. Call it under arena_try.
FrontendResult frontend_compile(Arena *arena, const FrontendOptions *options, Diagnostics *diagnostics);
