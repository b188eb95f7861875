// Runs one program in every variant, and compares each with the unoptimized kernel.
#pragma once

#include "tests/optimizer/program.h"

typedef struct Trial {
    int variants, tiled; // that were compared
    bool faults;
} Trial;

// `is_scalar` keeps the cpu device from running threads in vector lanes. Returns NULL, or what went wrong.
const char *trial_run(Arena *arena, kcc_device *device, const Program *program, bool is_scalar, Trial *trial);
