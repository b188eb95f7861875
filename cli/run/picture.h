// PNG files as upright arrays: [H][W] for gray, else [H][W][channels]. Floats run from 0 to 1, uint16_t to
// 65535 and bytes to 255. Other integers run as far as the file's samples do.
#pragma once

#include "cli/run/raster.h"

typedef struct Picture {
    Raster raster;
    int orientation;
    bool is_indices; // the array has the stored numbers, on no scale
    Array array;     // always with a dimension for channels
} Picture;

// Any PNG, converted to `channels` (1 to 4, CHANNELS_OWN or CHANNELS_STORED) and `type`, or to KCC_NO_TYPE
// for the file's own.
Picture *picture_load(Arena *arena, const char *path, int channels, kcc_type type);

bool picture_fits(kcc_type type, kcc_shape shape);

// Fails if the array that was loaded for `name` lacks something of the file, which must then not be replaced.
void picture_check_replacement(Arena *arena, const Picture *picture, const char *name);

typedef enum SourceRole {
    SOURCE_OTHER,    // the picture was another tensor's input; there may be none
    SOURCE_OWN,      // it was this tensor's
    SOURCE_REPLACED, // and the tensor is saved over it
} SourceRole;

typedef struct PictureSave {
    const char *name, *path;
    const Picture *source;
    SourceRole role;
    bool clamps; // else a value beyond the range is an error
} PictureSave;

// The file's bytes.
Bytes picture_encode(Arena *arena, const Array *array, PictureSave save);
