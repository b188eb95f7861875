// A launch's signature: all that a variant may assume about it, and never an address.
#pragma once

#include "runtime/launch/launch.h"

// A folded slot is an integer whose value a variant assumes; a free one may hold anything.
typedef enum SlotRole { SLOT_FREE, SLOT_FOLDED, SLOT_POINTER } SlotRole;

typedef struct Geometry {
    uint32_t grid[3], block[3];
    uint32_t sized_shared, is_cooperative;
} Geometry;

// The arrays have an element for each slot of the kernel.
typedef struct LaunchSignature {
    Geometry geometry;
    uint32_t count;
    uint8_t *roles;
    int64_t *words; // an integer's value, or a pointer's alignment and region; zero in a free slot
} LaunchSignature;

// The roles that fold every integer.
void roles_assign(const ImageKernel *image, uint8_t *roles);

// Fills the geometry and the words, by the roles.
void signature_take(LaunchSignature *signature, const Launch *launch);

// Whether the two differ in nothing but integers.
bool signature_is_sibling(const LaunchSignature *signature, const LaunchSignature *other);

// Whether a launch, taken with every integer folded, meets all that `signature` assumes.
bool signature_admits(const LaunchSignature *signature, const LaunchSignature *launched);

// Copies the words, but frees the slots that are free in `roles`. `signature` has its own arrays.
void signature_copy(LaunchSignature *signature, const LaunchSignature *from, const uint8_t *roles);

// Of the geometry and the pointers' words, so that siblings share it.
uint32_t signature_hash(const LaunchSignature *signature);

ImageFacts signature_facts(Arena *arena, const LaunchSignature *signature, const kcc_device *device);

// The reverse. `roles` are those that fold every integer. Facts that do not suit them admit no launch.
LaunchSignature signature_of_facts(Arena *arena, const ImageFacts *facts, const uint8_t *roles);
