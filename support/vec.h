// A typed array that grows in an arena. A zeroed one is empty. The macros evaluate `vec` more than once.
#pragma once

#include "support/arena.h"

#include <stdint.h>

#define Vec(T)                                                                                               \
    struct {                                                                                                 \
        T *items;                                                                                            \
        uint32_t count, capacity;                                                                            \
    }

void *vec_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size);

#define vec_push(arena, vec, ...)                                                                            \
    do {                                                                                                     \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                                     \
        if ((vec)->count == (vec)->capacity)                                                                 \
            (vec)->items = vec_grow(arena, (vec)->items, &(vec)->capacity, sizeof pushed_);                  \
        (vec)->items[(vec)->count++] = pushed_;                                                              \
    } while (0)

// Gives an empty one room. What stays unused of much room costs no memory, since it is never touched.
#define vec_reserve(arena, vec, room)                                                                        \
    ((vec)->items = arena_allocate(arena, (vec)->capacity = (room), sizeof *(vec)->items))

// Makes one that was assigned from another stop sharing its items.
#define vec_detach(arena, vec)                                                                               \
    ((vec)->items = arena_copy(arena, (vec)->items, ((vec)->capacity = (vec)->count) * sizeof *(vec)->items))

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])

// Declares `item` as a pointer to each element in turn. The loop must not push to `vec`.
#define vec_each(item, vec)                                                                                  \
    for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
