// What libkcc and its helper program say to each other, through a file in memory that is the helper's
// standard input. The library writes a job there, and the helper appends its reply. All of this allocates
// in arenas.
#pragma once

#include "runtime/module/build.h"

#include <sys/types.h>

enum { COMPILE_MOST_SECONDS = 60 }; // of processor time

// A process takes milliseconds to end. So after its reply the helper may write to this pipe the seconds of
// processor time that it took, as a double, and the library goes on at once.
enum { COMPILE_NOTICE_FILENO = 3 };

typedef struct CompileJob {
    CompilerRequest request; // for a candidate, by its number
    bool uses_cache;
    bool may_outlive; // the program, to finish the build for the cache
    pid_t parent;
} CompileJob;

typedef struct CompileReply {
    CacheKey key;      // of the build in the cache, or zero
    const char *error; // NULL if there is a build
    Build build;
} CompileReply;

// Returns where the reply will begin, or zero on failure.
size_t compile_job_send(Arena *scratch, int file, const CompileJob *job);
bool compile_job_receive(Arena *arena, int file, CompileJob *job);

bool reply_send(Arena *scratch, int file, const CompileReply *reply);

// False if there is no whole reply. All of it lives in the build's arena.
bool reply_receive(int file, size_t offset, CompileReply *reply);
