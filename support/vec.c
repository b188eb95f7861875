#include "support/vec.h"

#include <string.h>

void *vec_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size) {
    if (*capacity > UINT32_MAX / 2) arena_exhausted();
    uint32_t larger = *capacity ? *capacity * 2 : 4;
    void *copy = arena_allocate(arena, larger, item_size);
    if (*capacity) memcpy(copy, items, *capacity * item_size);
    *capacity = larger;
    return copy;
}
