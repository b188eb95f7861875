// A random kernel with its launch. No two threads race, and no unchecked pointer leaves its tensor, so every
// variant owes the same bits. Some kernels do fail a check.
#pragma once

#include "support/text.h"
#include "support/vec.h"

#include <kcc.h>

enum { VIEW_MAX_RANK = 4 };

typedef struct Element {
    const char *name;
    kcc_type scalar; // or KCC_NO_TYPE for a struct
    size_t size, alignment;
    size_t float_size;     // of the float that it starts with, or zero
    const char *fields[4]; // ".x", or four times "" for a scalar
} Element;

// One allocation.
typedef struct Buffer {
    const Element *element;
    int64_t count;
    bool is_written;
} Buffer;

// A corner of the packed array of shape `room` that starts `offset` elements into a buffer.
typedef struct View {
    uint32_t buffer;
    int64_t offset;
    int rank;
    int64_t extents[VIEW_MAX_RANK], room[VIEW_MAX_RANK];
} View;

typedef struct Argument {
    const char *name;
    int64_t number; // if the view's rank is zero
    View view;
    bool is_written;
} Argument;

typedef struct Program {
    uint64_t seed;
    const char *source; // of the kernel `random`
    int64_t grid[3], block[3];
    Vec(Buffer) buffers;
    Vec(Argument) arguments;
} Program;

Program program_generate(Arena *arena, uint64_t seed);

// Appends the source, and the launch as comments.
void program_print(Text *text, const Program *program);

// The elements from one index to the next along `dimension`. Dimension -1 gives the size of the room.
static inline int64_t view_stride(const View *view, int dimension) {
    int64_t stride = 1;
    for (int inner = dimension + 1; inner < view->rank; inner++) stride *= view->room[inner];
    return stride;
}
