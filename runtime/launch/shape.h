// What an extent depends on, for shape.c, which checks extents, and infer.c, which infers them.
#pragma once

#include "runtime/launch/launch.h"

// A set of the things that expressions read: slots, and the sizes of the block and the grid.
typedef struct InputSet {
    bool slots[FUNCTION_MAX_SLOTS];
    bool geometry;
} InputSet;

InputSet expression_inputs(const ImageKernel *image, uint32_t index);

// The scalar parameter or the bound name that a slot holds.
const char *slot_name(const ImageKernel *image, const ImageSlot *slot);
