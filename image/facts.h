// What is known of launches. The optimizer builds a variant from the facts of an example launch, and the
// variant keeps those that it has assumed.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { IMAGE_MOST_ALIGNMENT = 16 };

typedef struct ImageSlotFact {
    bool known; // an integer slot that holds `value`
    int64_t value;
    // A power of two, at most IMAGE_MOST_ALIGNMENT, that divides a pointer, or an integer that varies.
    uint32_t alignment;
    // Pointers whose memory may overlap share a region; a `T *` covers its whole allocation. Zero means
    // unknown: the pointer may reach anything, the module's variables included.
    uint32_t region;
    bool varies; // an integer slot of which `value` is only an example
} ImageSlotFact;

typedef struct ImageFacts {
    uint32_t grid[3], block[3];
    uint32_t processors; // the device's multiprocessors or cores
    uint32_t slot_count;
    const ImageSlotFact *slots;
    bool grid_varies; // `grid` is only an example
} ImageFacts;

static inline uint32_t integer_alignment(int64_t value) {
    uint32_t bits = (uint32_t)value | IMAGE_MOST_ALIGNMENT;
    return bits & -bits;
}
