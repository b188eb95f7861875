// Commands point into their submitter's stack, so that the common launch allocates nothing. Whoever keeps one
// clones it.
#include "runtime/stream/command.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

typedef struct Clone {
    Command command;
    union {
        Dispatch dispatch;
        Copy copy;
        Fill fill;
    };
    alignas(max_align_t) char data[];
} Clone;

// An arena aligns memory only as far as its size is aligned.
size_t command_clone_size(const Command *command) {
    return sizeof(Clone) + (command->size + alignof(Clone) - 1) / alignof(Clone) * alignof(Clone);
}

Command *command_clone(const Command *command, void *memory) {
    Clone *clone = memory;
    clone->command = *command;
    if (command->size) clone->command.data = memcpy(clone->data, command->data, command->size);
    if (command->kind == COMMAND_LAUNCH)
        clone->command.dispatch = memcpy(&clone->dispatch, command->dispatch, sizeof(Dispatch));
    if (command->kind == COMMAND_COPY)
        clone->command.copy = memcpy(&clone->copy, command->copy, sizeof(Copy));
    if (command->kind == COMMAND_FILL)
        clone->command.fill = memcpy(&clone->fill, command->fill, sizeof(Fill));
    return &clone->command;
}

void copy_simplify(Copy *copy) {
    int kept = 0;
    for (int i = 0; i < copy->rank; i++) {
        int64_t extent = copy->extents[i], to = copy->to_strides[i], from = copy->from_strides[i];
        if (extent == 1) continue;
        if (kept > 0 && copy->to_strides[kept - 1] == extent * to &&
            copy->from_strides[kept - 1] == extent * from)
            extent *= copy->extents[--kept];
        copy->extents[kept] = extent;
        copy->to_strides[kept] = to;
        copy->from_strides[kept++] = from;
    }
    int64_t width = (int64_t)copy->width;
    if (kept > 0 && copy->to_strides[kept - 1] == width && copy->from_strides[kept - 1] == width)
        copy->width *= (size_t)copy->extents[--kept];
    copy->rank = kept;
}

Copy copy_part(const Copy *copy, int64_t index) {
    assert(copy->rank > 0);
    Copy part = *copy;
    part.to += index * copy->to_strides[0];
    part.from += index * copy->from_strides[0];
    part.rank--;
    for (int i = 0; i < part.rank; i++) {
        part.extents[i] = copy->extents[i + 1];
        part.to_strides[i] = copy->to_strides[i + 1];
        part.from_strides[i] = copy->from_strides[i + 1];
    }
    return part;
}

static void copy_rows(const Copy *copy, int dimension, char *to, const char *from) {
    if (dimension == copy->rank) {
        memmove(to, from, copy->width);
        return;
    }
    for (int64_t i = 0; i < copy->extents[dimension]; i++)
        copy_rows(copy, dimension + 1, to + i * copy->to_strides[dimension],
                  from + i * copy->from_strides[dimension]);
}

void copy_run(const Copy *copy) { copy_rows(copy, 0, copy->to, copy->from); }
