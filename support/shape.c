#include "support/shape.h"

#include <inttypes.h>
#include <stdio.h>

const char *shape_format(int rank, const int64_t *extents, char text[SHAPE_TEXT_SIZE]) {
    *text = '\0';
    for (int i = 0, length = 0; i < rank && length < SHAPE_TEXT_SIZE; i++)
        length += snprintf(text + length, SHAPE_TEXT_SIZE - length, "[%" PRId64 "]", extents[i]);
    return text;
}
