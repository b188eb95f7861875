// A launch's signature: all that a variant may assume about it, and never an address.
#pragma once

#include "runtime/launch/launch.h"

typedef enum SlotRole { SLOT_OTHER, SLOT_INTEGER, SLOT_POINTER } SlotRole;

typedef struct Geometry {
    uint32_t grid[3], block[3];
    uint32_t sized_shared, is_cooperative;
} Geometry;

// The arrays have an element for each slot of the kernel.
typedef struct LaunchSignature {
    Geometry geometry;
    uint32_t count;
    const uint8_t *roles;
    int64_t *words; // an integer's value, or a pointer's alignment and region; zero in any other slot
} LaunchSignature;

void roles_assign(const ImageKernel *image, uint8_t *roles);

// Fills the geometry and the words, by the roles.
void signature_take(LaunchSignature *signature, const Launch *launch);

// Of two launches of one instance.
static inline bool signature_equals(const LaunchSignature *signature, const LaunchSignature *other) {
    for (uint32_t i = 0; i < signature->count; i++)
        if (signature->words[i] != other->words[i]) return false;
    return memcmp(&signature->geometry, &other->geometry, sizeof signature->geometry) == 0;
}

uint32_t signature_hash(const LaunchSignature *signature);

LaunchSignature signature_copy(Arena *arena, const LaunchSignature *signature);

// Keeps its own words.
void signature_assign(LaunchSignature *signature, const LaunchSignature *from);

// Every integer is known. The facts point to `slots`, which are filled.
ImageFacts signature_facts(const LaunchSignature *signature, const kcc_device *device, ImageSlotFact *slots);
