// The environment, for code that may run on a thread of kcc's while the program changes its own.
#pragma once

#include "support/arena.h"

// NULL if it is unset or empty, or if the process is privileged.
const char *environment_get(const char *name);

// In the form of `environ`.
char **environment_copy(Arena *arena);

// Has this thread read a copy from now on.
void environment_adopt(char **copy);
