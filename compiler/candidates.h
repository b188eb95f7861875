// The variants that are built with no launch to go by, for a program that may run where there is no compiler.
#pragma once

#include "compiler/pipeline.h"

typedef struct Candidate {
    const char *symbol;
    uint32_t predicted; // as in ImageVariant
    NvvmJob *job;
} Candidate;

typedef Vec(Candidate) Candidates;

// Chooses each kernel's, on all cores, and prepares their jobs. The pipeline's module must be finished.
Candidates candidates_prepare(Pipeline *pipeline);

// Adds to the result those that NVIDIA's tools have accepted.
void candidates_keep(Pipeline *pipeline, const Candidates *candidates);
