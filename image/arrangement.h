// Whether a variant can run a launch, and with which grid, block and derived arguments. This reads only the
// variant's manifest, so it needs no compiler.
#pragma once

#include "image/manifest.h"

typedef struct Arrangement {
    uint32_t grid[3], block[3];
    int32_t derived[IMAGE_MAX_DERIVED]; // the values of the variant's last slots
} Arrangement;

// `launch` has the value of every integer slot of the general kernel, whether it is `known` or `varies`, and
// each pointer's alignment and region. Returns false if the launch breaks an assumption of `variant`.
bool variant_arrange(const ImageKernel *variant, const ImageFacts *launch, Arrangement *arrangement);

// Adds the derived arguments to the packed slots of the general kernel.
void arrangement_pack(const Arrangement *arrangement, const ImageKernel *variant, char *packed);
