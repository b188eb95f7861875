// What is known of a launch: the input from which the optimizer builds a variant.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct ImageSlotFact {
    bool known; // an integer slot that holds `value`
    int64_t value;
    uint32_t alignment; // of a pointer: a power of two, at most 16
    // Pointers whose memory may overlap share a region; a `T *` covers its whole allocation. Zero means
    // unknown: the pointer may reach anything, the module's variables included.
    uint32_t region;
} ImageSlotFact;

typedef struct ImageFacts {
    uint32_t grid[3], block[3];
    uint32_t processors; // the device's multiprocessors or cores
    uint32_t slot_count;
    const ImageSlotFact *slots;
} ImageFacts;
