// Tells whether IR is unlike any seen so far, so that the slow stages are spent on what could fail anew. Text
// is compared by its shape, in which values have no names and a number is only as many digits long.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A zeroed one has seen nothing.
typedef struct Novelty {
    uint8_t seen[1 << 22]; // a bit for each hash
} Novelty;

// Whether some run of `lines` consecutive lines has a new shape. Remembers them all.
bool novelty_take(Novelty *novelty, const char *text, unsigned lines);
