// PNG files as arrays: [H][W] for gray, else [H][W][channels]. Floats run from 0 to 1, uint16_t to 65535, and
// other integers to 255.
#pragma once

#include "cli/run/array.h"

// Any PNG, converted to `channels` (1 to 4) and `type`. Zero for either keeps the file's own. The array
// always has a dimension for channels.
Array picture_load(Arena *arena, const char *path, int channels, kcc_type type);

bool picture_fits(kcc_type type, kcc_shape shape);

// Replaces the file whole or not at all. Values beyond the range are clamped.
void picture_save(Arena *arena, const char *path, const Array *array);
