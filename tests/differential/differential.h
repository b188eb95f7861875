// Differential testing: the same C program, built by a native compiler and run as a kernel, must emit the
// same values. A bundle is a folder of programs, each NAME.kc beside NAME.expected, and the headers they
// include.
#pragma once

#include "support/text.h"

typedef struct Options {
    const char *bundle, *sources;
    unsigned count, seed, jobs;
    bool write, replay;
} Options;

// Needs csmith, gcc and clang. Any failure of theirs ends the program.
void bundle_write(Arena *arena, const Options *options);

// Needs only kcc. Returns whether every program agreed.
bool bundle_replay(Arena *arena, const Options *options);

// A program of float expressions, which depends on the seed alone.
const char *float_program(Arena *arena, unsigned seed);

char *whole_file(Arena *arena, const char *path);
