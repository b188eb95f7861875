// A map that serves as a set of addresses.
#pragma once

#include "support/map.h"

static inline bool set_has(const Map *set, const void *member) { return map_find_pointer(set, member); }

// Returns whether the member is new.
static inline bool set_add(Arena *arena, Map *set, const void *member) {
    MapEntry *entry = map_enter_pointer(arena, set, member);
    bool is_new = !entry->value;
    entry->value = set;
    return is_new;
}
