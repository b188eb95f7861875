// Random race-free kernels whose threads branch, loop, leave and meet in every way.
#pragma once

#include "support/text.h"

#include <stdint.h>

// The kernel takes (const unsigned in[PROGRAM_INPUTS], unsigned out[PROGRAM_OUTPUTS][threads], unsigned n),
// for blocks of up to 256 threads.
enum { PROGRAM_INPUTS = 1024, PROGRAM_OUTPUTS = 4 };

void program_write(Text *text, const char *name, uint64_t seed);
