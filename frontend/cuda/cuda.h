// CUDA files as they come: device code is picked out of the host code around it, which is never parsed.
#pragma once

#include "frontend/preprocessor/outline.h"
#include "frontend/preprocessor/preprocessor.h"

// select.c. Keeps only what the wanted kernels reach, followed by the requests for instances. Both lists end
// in TOKEN_END.
Tokens cuda_select(const PreprocessorOptions *options, const Tokens *tokens, const TaintedTokens *tainted,
                   Names *names, Diagnostics *diagnostics);

// strip.c. Appends a declaration, without the parts that only the host can use.
void cuda_strip(const Outline *outline, const Declaration *declaration, Tokens *output);
