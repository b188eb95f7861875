// Writes samples as a PNG that keeps what it can of an older one.
#pragma once

#include "cli/run/raster.h"

// Another picture, which takes only the old one's colour space. `old` may be NULL.
Bytes rewrite_derived(Arena *arena, const char *path, const Raster *old, const Array *samples);

// The same picture, edited: in the samples' own format, with each chunk that still holds.
Bytes rewrite_copy(Arena *arena, const char *path, const Raster *old, const Array *samples);

// The same in the old format, or in a wider one if the pixels need it.
Bytes rewrite_in_place(Arena *arena, const Raster *old, const Array *samples);

// The same from the numbers to be stored, which fit the old format.
Bytes rewrite_stored(Arena *arena, const Raster *old, const Array *numbers);

// What no rewriting of the file can keep, or NULL.
const char *rewrite_obstacle(Arena *arena, const Raster *raster);

typedef enum Loss { LOSS_NONE, LOSS_DEPTH, LOSS_ALPHA, LOSS_COLOR } Loss;

// The worst way in which the samples differ from the file's pixels.
Loss raster_compare(Arena *arena, const Raster *raster, const Array *samples);
