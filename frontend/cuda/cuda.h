// CUDA files as they come: device code is picked out of the host code around it, which is never parsed.
#pragma once

#include "frontend/preprocessor/outline.h"
#include "frontend/preprocessor/preprocessor.h"

// select.c. Keeps only what the wanted kernels reach, followed by the requests for instances, and TOKEN_END.
Tokens cuda_select(const PreprocessorOptions *options, const Preprocessed *source, Names *names,
                   Diagnostics *diagnostics);

// spaces.c. `tokens` are the outline's.
void cuda_spaces_inherit(Outline *outline, Token *tokens);

// asked.c. Sets Declaration.is_asked.
void cuda_asked_find(Outline *outline);

// macro_lines.c. Sets Declaration.layout_macro and Declaration.macro_line.
void cuda_macro_lines_find(Outline *outline);
// Whether an undefined macro here seems to stand for an attribute or a pragma.
bool cuda_may_set_layout(const Outline *outline, uint32_t macro);

// strip.c. Whether a function is the host's unless a macro in front of it, which is not defined, says
// otherwise.
bool cuda_may_be_device(const Outline *outline, const Declaration *declaration);
// Appends a declaration, without the parts that only the host can use.
void cuda_strip(const Outline *outline, const Declaration *declaration, Tokens *output);
