// The disk cache: bytes under a key. Nothing here fails: whatever goes wrong is a miss.
#pragma once

#include "support/file.h"

#include <stdint.h>

typedef struct CacheKey {
    uint64_t low, high;
} CacheKey;

// `description` holds all that the entry depends on.
CacheKey cache_key(const void *description, size_t size);

// The entry's bytes, aligned for any type; or NULL data. Call it under error_guard.
Bytes cache_get(Arena *arena, CacheKey key);

void cache_put(CacheKey key, Bytes value);

// For an entry that is read, changed and written again. Never waits: it is false while another holds the
// lock. If there is no cache, there is nothing to lock, and it is true.
bool cache_lock(int *lock);
void cache_unlock(int lock);
