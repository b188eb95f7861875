// Runs one program in every variant, and compares each with the unoptimized kernel.
#pragma once

#include "tests/optimizer/program.h"

typedef struct Trial {
    int variants, tiled; // that were compared
    bool faults;
} Trial;

// Returns NULL, or what went wrong.
const char *trial_run(Arena *arena, kcc_device *device, const Program *program, Trial *trial);
