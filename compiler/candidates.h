// The variants that are built with no launch to go by, for a program that may run where there is no compiler.
#pragma once

#include "compiler/proposal.h"

typedef Vec(Proposal *) Candidates;

// Chooses each kernel's, with their jobs ready for nvvm_build. The pipeline's module must be finished.
Candidates candidates_choose(Pipeline *pipeline);

// The first that the instance with this symbol would get, or NULL unless it promises much. The request's text
// is prepared IR.
Proposal *candidate_guess(Pipeline *pipeline, const char *symbol);

// Adds to the result those that NVIDIA's tools have accepted.
void candidates_keep(Pipeline *pipeline, const Candidates *candidates);
