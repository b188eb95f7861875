// The tables in rows/, which docs/developing.md describes, and the operands that they are run on.
#pragma once

#include "support/vec.h"
#include "tests/harness/harness.h"
#include "tests/intrinsics/layout.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct TypeInfo {
    const char *name, *spelling;
    enum { TRUTH, INTEGER, REAL, HALF, BFLOAT } kind;
    size_t size, count; // of its members
} TypeInfo;

extern const TypeInfo types[TYPE_COUNT];

typedef Vec(const char *) Words;

typedef struct Line {
    int number;
    uint32_t digest;
    bool on_cpu, on_gpu, under_fast_math; // where the bits must be nvcc's
    size_t first_row, row_count;
} Line;

typedef struct Table {
    size_t threads;
    Vec(Line) lines;
    Words rows;
} Table;

Table table_read(Arena *arena, const char *path);

// The words that `{a,b}` stands for, as in a shell.
void braces_expand(Arena *arena, const char *pattern, Words *words);

// Whether `name` is an identifier in `text`.
bool text_mentions(const char *text, const char *name);

// Kernels k0, k1 and so on, which kcc and nvcc both compile.
const char *table_source(Arena *arena, const Table *table, size_t *kernel_count);

typedef uint8_t Operands[COLUMNS][TYPE_COUNT][SLOT_BYTES];
void operands_fill(Operands operands);
