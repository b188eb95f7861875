// The memory that a launch may write, which a trial must copy.
#pragma once

#include "runtime/launch/launch.h"

enum { REACH_MAX_REGIONS = 16 };

// The memory of a written parameter, joined with that of all that overlap it.
typedef struct Region {
    char *begin, *end;
    uint16_t parameter; // the first that writes it
    uint8_t element;    // an ImageTypeKind: a float if it holds only those, else an unsigned integer
    uint8_t accesses;   // of all its parameters
} Region;

// A plain value, which is valid while the launch's tensors live.
typedef struct Reach {
    const char *refusal; // a literal that says why no trial can check the launch; or NULL
    bool is_unknown;     // the refusal is only that the manifest does not give the kernel's effects
    bool is_unordered;   // as in ImageEffects
    bool is_exposed;     // the program has the address of a tensor in a region
    uint32_t count;
    Region regions[REACH_MAX_REGIONS];
    uint8_t moved[FUNCTION_MAX_SLOTS]; // for each parameter: one more than its region's index, or zero
} Reach;

// Why no launch of the kernel can be checked, or NULL. An unknown kernel is not refused here.
const char *effects_refusal(const ImageKernel *image);

// Needs the launch's arguments. `described` gives the effects: the launch's own kernel, or any variant of it.
void reach_take(Reach *reach, const Launch *launch, const ImageKernel *described);

static inline size_t region_size(const Region *region) { return (size_t)(region->end - region->begin); }
