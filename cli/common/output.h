// The files that the command writes: all of them whole or none at all, and never over a file that was read.
#pragma once

#include "cli/common/command.h"
#include "support/file.h"

// From the last dot of the file's name, or "".
const char *path_ending(const char *path);
const char *path_with_ending(Arena *arena, const char *path, const char *ending);

typedef Vec(NewFile) Outputs;

// These return an exit status, having printed any error.
int output_check(const Command *command, const char *path);
// The data must last until outputs_write. "-" is the standard output, which gets it at once.
int output_add(const Command *command, Outputs *outputs, const char *path, Bytes data);
// Writes those, and the rule for Make and Ninja if it was asked for.
int outputs_write(const Command *command, Outputs *outputs);
