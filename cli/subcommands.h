// The subcommands. Each returns an exit status, having printed any error.
#pragma once

#include "cli/common/command.h"

// Runs the one that the arguments name.
int command_dispatch(Arena *arena, int count, char **arguments);

int command_build(Command *command);
int command_devices(int count, char **arguments);
int command_cache(int count, char **arguments);
