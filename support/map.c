#include "support/map.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static MapEntry *map_probe(const Map *map, const void *key, size_t length, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key) return entry;
        if (entry->hash == hash && entry->length == length && !memcmp(entry->key, key, length)) return entry;
    }
}

static void map_grow(Arena *arena, Map *map) {
    if (map->capacity > UINT32_MAX / 2) arena_exhausted();
    Map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    larger.entries = arena_array(arena, MapEntry, larger.capacity);
    for (uint32_t i = 0; i < map->capacity; i++) {
        MapEntry entry = map->entries[i];
        if (entry.key) *map_probe(&larger, entry.key, entry.length, entry.hash) = entry;
    }
    *map = larger;
}

void *map_find(const Map *map, const void *key, size_t length) {
    return map->count ? map_probe(map, key, length, (uint32_t)XXH3_64bits(key, length))->value : NULL;
}

MapEntry *map_enter(Arena *arena, Map *map, const void *key, size_t length) {
    if (length > UINT32_MAX) arena_exhausted();
    if (map->count >= map->capacity / 2) map_grow(arena, map);
    uint32_t hash = (uint32_t)XXH3_64bits(key, length);
    MapEntry *entry = map_probe(map, key, length, hash);
    if (!entry->key) {
        *entry =
            (MapEntry){.key = arena_string(arena, key, length), .length = (uint32_t)length, .hash = hash};
        map->count++;
    }
    return entry;
}
