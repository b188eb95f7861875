// The files that the command writes: each whole or not at all, and never over a file that was read.
#pragma once

#include "cli/command.h"

// From the last dot of the file's name, or "".
const char *path_ending(const char *path);
const char *path_with_ending(Arena *arena, const char *path, const char *ending);

// These return an exit status, having printed any error.
int output_check(const Command *command, const char *path);
int output_write(const Command *command, const char *path, const void *data, size_t size);
// Writes the rule for Make and Ninja, if it was asked for.
int output_dependencies(const Command *command);
