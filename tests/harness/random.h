// Seeded random choices, by splitmix64. Any state will do, so neighbouring seeds give unrelated runs.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"

typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// Both ends are included.
static inline int64_t random_between(Random *random, int64_t low, int64_t high) {
    return low + (int64_t)(random_bits(random) % (uint64_t)(high - low + 1));
}

static inline bool random_chance(Random *random, int percent) {
    return random_between(random, 0, 99) < percent;
}

#define random_item(random, array) ((array)[random_bits(random) % COUNT_OF(array)])
#define random_of(random, T, ...) random_item(random, ((T[]){__VA_ARGS__}))
