// `kcc tune`: one run of an unchanged program, in which every launch is tuned.
#pragma once

#include "cli/common/record.h"

// As in a shell.
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

// These return an exit status, having printed any error.
int command_tune(Arena *arena, int count, char **arguments);
// Leaves how it ended in `*ending`, as waitpid does.
int program_run(char **words, int *ending);
// Adds the choices of a run to the record at `path`, or puts them in place of its own for the same launches.
int record_merge(Command *command, const char *path, const Record *run);

// Ends this process by the signal that ended the program, or else returns its exit status.
int program_imitate(int ending);

void summary_print(Arena *arena, const Record *run);
