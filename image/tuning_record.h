// What the tuner chose for one launch signature. A tuning run records its choices, a line each, and a later
// build embeds the variants that they name.
#pragma once

#include "image/facts.h"
#include "image/manifest.h"
#include "support/reader.h"

typedef struct ImageChoice {
    const char *symbol;
    uint32_t arch; // zero for the cpu
    ImageFacts facts;
    const ImagePlan *plan; // NULL in a line of version 1, which names a rank instead
    uint32_t candidate;    // the exact candidate that has that rank in this compiler
} ImageChoice;

// Appends a whole line. The choice must have a plan.
void choice_write(Text *text, const ImageChoice *choice);

// The result means nothing if the reader then has an error.
ImageChoice choice_read(Reader *reader);

// Whether a choice can be for this kernel as it now is.
bool choice_fits(const ImageChoice *choice, const ImageKernel *kernel);
