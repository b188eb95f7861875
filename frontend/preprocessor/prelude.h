// The built-in declarations. A compilation parses only those that its source mentions, directly or through
// others, so the size of the prelude costs it nothing.
#pragma once

#include "frontend/preprocessor/preprocessor.h"

// Puts those declarations and TOKEN_PRELUDE_END in front of the source's tokens. It also reports tokens that
// are not C's, which only now are known to be outside CUDA's host code.
void prelude_prepend(Preprocessed *source, const PreprocessorOptions *options, Names *names,
                     Diagnostics *diagnostics);

// Offers every built-in name that the source could have used, whether or not it was loaded.
void prelude_suggest(bool cuda, Suggestion *suggestion);
