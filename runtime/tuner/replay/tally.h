// What the compare kernel (compare.kc) and its host share. Both languages read this file.
#pragma once

#include <stdint.h>

// Each block compares one run of vectors.
enum { COMPARE_VECTOR_BYTES = 16, COMPARE_THREADS = 256, COMPARE_TURNS = 4 };

enum { TALLY_SETS = 64, TALLY_SET_SIZE = 16 };

// Fills an output before a kernel runs. As any float it is huge, so no tolerance hides it.
enum { POISON_BYTE = 0xFB };

typedef enum Format { FORMAT_INTEGER, FORMAT_HALF, FORMAT_BFLOAT, FORMAT_FLOAT, FORMAT_DOUBLE } Format;

typedef struct Rule {
    int format, size; // of an element
    int is_poisoned;  // our side was, and theirs was not
    double tolerance; // relative; zero asks for the same bits
} Rule;

// The elements of one region whose bits differ. All zeros means none.
typedef struct Tally {
    uint64_t gaps;           // 1 if some still hold poison; those count for nothing else
    uint64_t tail;           // the bytes from the first that is not within tolerance to the region's end
    uint64_t digest;         // zero if one side's are a permutation of the other's
    double worst;            // the largest error beyond the tolerance; infinite where none is allowed
    double count, magnitude; // of the finite floats, and the sum of their absolute values
} Tally;
