// Builds all variants of a program as far as the IR, with the verifier on, and notes which passes had work to
// do. It needs no device and no LLVM, so it is far quicker than a trial.
#pragma once

#include "tests/optimizer/program.h"

enum { CENSUS_EVENT_COUNT = 19 };

// The names of passes, and of what else a variant may show.
extern const char *const census_events[CENSUS_EVENT_COUNT];

// Sets a bit for each event in any variant. `trace` gets the IR after every pass. Returns NULL, or what
// went wrong.
const char *census_take(Arena *arena, const Program *program, Text *trace, unsigned *events);
