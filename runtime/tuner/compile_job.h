// What libkcc and its helper program say to each other, through a file in memory that is the helper's
// standard input. The library writes a job there, and the helper appends its reply. All of this allocates
// in arenas.
#pragma once

#include "runtime/module/build.h"

#include <sys/types.h>

typedef struct CompileJob {
    CompilerRequest request; // for a candidate, by its number
    bool uses_cache;
    pid_t parent;
} CompileJob;

// Returns where the reply will begin, or zero on failure.
size_t compile_job_send(Arena *scratch, int file, const CompileJob *job);
bool compile_job_receive(Arena *arena, int file, CompileJob *job);

// A build, or with none the reason.
bool reply_send(Arena *scratch, int file, const Build *build, const char *error);

// False if there is no whole reply. Else it fills the build, or sets `*error` to a string in its arena.
bool reply_receive(int file, size_t offset, Build *build, const char **error);
