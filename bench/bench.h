// What the benchmark's sections share. Any failure of kcc or of a peer ends the program.
#pragma once

#include <err.h>
#include <kcc.h>
#include <stdio.h>

#include "support/text.h"

typedef struct Bench {
    Arena arena;
    const char *kernels, *sizes, *dialects, *programs; // names with commas between them, or NULL if not given
    const char *bundles; // the folder of the prebuilt kernels, once they are built
    bool times_all;      // nvcc makes all of a program's launches, not a sample
    const char *scratch; // a folder that is removed at the end
    bool wrong;          // an output was wrong: the run goes on, and fails at its end
    kcc_device *tuned, *untuned;
    double opening_seconds; // what the first of them took to open, as it would in any process
} Bench;

#define SECTION(name, by_default, about) void section_##name(Bench *bench);
#include "bench/sections.def"
#undef SECTION

#define CHECK(call) ((call) == KCC_OK ? (void)0 : errx(1, "%s:%d: %s", __FILE__, __LINE__, kcc_last_error()))

// The default device, opened on first use: with default settings, and as with KCC_TUNE=off.
kcc_device *bench_device(Bench *bench);
kcc_device *bench_untuned_device(Bench *bench);

// The same device once more, which shares nothing of kcc's with the others. The caller closes it.
kcc_device *bench_new_device(Bench *bench, bool tunes);

// The absolute form of a path that is relative to the folder that holds bin/, such as "data/bench/data.kc".
const char *bench_path(Bench *bench, const char *format, ...) PRINTF_LIKE(2, 3);

Text bench_read(Bench *bench, const char *path);

kcc_kernel *bench_kernel(kcc_device *device, const char *path, const char *name);

// Whether a list of names with commas between them holds `name`. NULL holds every name.
bool bench_lists(const char *list, const char *name);

double bench_seconds(void);

// Sorts the values.
double bench_median(double *values, size_t count);

// A geometric mean in the making; zeroed, it is empty. Ratios that are not finite were not measured.
typedef struct Mean {
    double logarithms;
    int count;
} Mean;

void mean_add(Mean *mean, double ratio);
double mean_value(Mean mean);

// Prints a table's cell, or a dash for a value that is not finite.
void bench_cell(int width, int decimals, double value, const char *unit);

// cpu_sums.c
void cpu_sums_print(kcc_device *cpu);
