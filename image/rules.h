// What holds in every manifest that kcc makes. Launches, the passes and codegen rely on it, so a manifest
// that is read is checked against it.
#pragma once

#include "image/manifest.h"

enum { IMAGE_MAX_ALIGNMENT = 1 << 16, IMAGE_MAX_LANES = 4 };

// CUDA's limits, which hold on every device.
enum {
    IMAGE_MAX_BLOCK_THREADS = 1024,
    IMAGE_MAX_BLOCK_DEPTH = 64,
    IMAGE_MAX_GRID_HEIGHT = 65535, // and depth
};

static inline bool image_is_alignment(uint32_t alignment) {
    return __builtin_popcount(alignment) == 1 && alignment <= IMAGE_MAX_ALIGNMENT;
}

bool image_is_block(const uint32_t block[3]);
bool image_is_grid(const uint32_t grid[3]);

// The kind must be a scalar's.
uint32_t image_scalar_size(ImageTypeKind kind);

bool slot_holds_integer(const ImageKernel *kernel, const ImageSlot *slot);
bool slot_holds_pointer(const ImageKernel *kernel, const ImageSlot *slot);

// The number of slots that are not derived.
uint32_t kernel_given_slots(const ImageKernel *kernel);

// Whether arguments that were checked and packed for one kernel serve the other.
bool kernels_take_same_arguments(const ImageKernel *a, const ImageKernel *b);

// Each returns NULL, or the part that breaks a rule. Indices into other lists must already be in range.
const char *kernel_find_flaw(const ImageKernel *kernel);
const char *variable_find_flaw(const ImageVariable *variable);
