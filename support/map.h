// A hash table in an arena, from a run of bytes to a pointer. A zeroed one is empty.
#pragma once

#include "support/arena.h"

#include <stdint.h>

typedef struct MapEntry {
    const char *key; // the map's own copy, ending in NUL; NULL in a free entry
    uint32_t length, hash;
    void *value;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

// The value under `key`, or NULL.
void *map_find(const Map *map, const void *key, size_t length);

// The entry for `key`, added with a NULL value if it is new. The entry moves at the next addition; its key
// stays put, so a map also interns strings.
MapEntry *map_enter(Arena *arena, Map *map, const void *key, size_t length);

// The same two, where the key is an address.
static inline void *map_find_pointer(const Map *map, const void *key) {
    return map_find(map, (const void *)&key, sizeof key);
}
static inline MapEntry *map_enter_pointer(Arena *arena, Map *map, const void *key) {
    return map_enter(arena, map, (const void *)&key, sizeof key);
}
