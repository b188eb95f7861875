// Independent pieces of work, shared among all cores.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The most threads that should work at once, the caller included.
size_t parallel_width(void);

// Calls `work` for each index below `count`, starting them in order, each under arena_try and in the caller's
// locale. Returns false if any ran out of memory.
bool parallel_for(size_t count, size_t stack_size, void (*work)(void *context, size_t index), void *context);

// Whether the process can start so many more threads now.
bool parallel_has_room(size_t threads);
