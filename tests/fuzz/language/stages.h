// What must hold of every program that the front end accepts.
#pragma once

#include "compiler/compiler.h"

// Loads NVIDIA's libraries, which must be done before files are hidden.
void stages_start(void);

// Takes the request's source through the passes, the variants of its first kernel, and the code generators
// for its GPU, for cpu and for check. Aborts on a finding.
void stages_run(CompilerRequest request, bool has_assembly);

// Prints how many programs went through each stage.
void stages_report(void);
