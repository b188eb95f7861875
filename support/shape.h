// A tensor's shape in a message.
#pragma once

#include <stdint.h>

enum { SHAPE_TEXT_SIZE = 6 * sizeof "[-9223372036854775808]" };

// Writes "[2][3]", and returns `text`. It has room for six extents, and more are cut off.
const char *shape_format(int rank, const int64_t *extents, char text[SHAPE_TEXT_SIZE]);

// The text of a kcc_shape, which lasts to the end of the block.
#define SHAPE_TEXT(shape) shape_format((shape).rank, (shape).extents, (char[SHAPE_TEXT_SIZE]){""})
