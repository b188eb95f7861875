// `kcc run`: compiles a kernel, launches it on the command line's values, and prints or saves what it wrote.
#pragma once

#include "support/arena.h"

// Returns 0, or exits after printing an error.
int command_run(Arena *arena, int count, char **arguments);
