// The addresses of some accesses that differ only by constants, as they repeat over threads and iterations.
// One count serves every level of memory, since each moves aligned granules: the chunk of a merged load, a
// cache's sector or its line.
#pragma once

#include "support/vec.h"

enum { LATTICE_MOST_DIMENSIONS = 12 };

typedef Vec(double) Offsets; // in bytes, and in rising order

typedef struct Lattice {
    Offsets offsets;
    double size;        // of each access
    uint32_t alignment; // of what the offsets are added to
    double copies;      // of the whole, from repetitions that have no stride; at least one
    uint32_t count;
    struct Dimension {
        double step, count;
    } dimensions[LATTICE_MOST_DIMENSIONS]; // by rising step
} Lattice;

// Repeats all the accesses `count` times, `step` bytes apart.
void lattice_repeat(Lattice *lattice, double step, double count);

// Estimates how many distinct granules the accesses touch. `granule` is a power of two.
double lattice_granules(const Lattice *lattice, uint32_t granule);

// The largest power of two that divides both, or `alignment` if the step is zero.
static inline uint32_t alignment_after(uint32_t alignment, double step) {
    uint64_t bits = alignment | (uint64_t)__builtin_fmin(__builtin_fabs(step), 0x1p62);
    return (uint32_t)(bits & -bits);
}
