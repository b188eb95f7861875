// Memory that is freed by lifetime. Allocation never returns NULL: when memory runs out it jumps to the
// innermost arena_try on this thread, so that code in between needs no error paths.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

// AddressSanitizer sees a chunk as one object. So under it a chunk starts poisoned, and a gap after each
// allocation stays so.
#ifdef KCC_SANITIZE_ADDRESS
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 16 };
#define arena_poison __asan_poison_memory_region
#define arena_unpoison __asan_unpoison_memory_region
#else
enum { ARENA_GAP = 0 };
#define arena_poison(data, size) ((void)0)
#define arena_unpoison(data, size) ((void)0)
#endif

typedef struct ArenaChunk ArenaChunk;

// Bytes that some arenas may hold between them. To ask for more is to run out of memory.
typedef struct ArenaBudget {
    size_t left;
    bool is_exceeded;
} ArenaBudget;

// A zeroed Arena is empty and ready.
typedef struct Arena {
    ArenaChunk *chunks;
    char *cursor, *limit;
    size_t reserved;     // bytes taken from the system
    ArenaBudget *budget; // may be NULL
} Arena;

// Calls `work`, and returns false if it ran out of memory in any arena. The arenas stay valid and can be
// freed; what `work` was building is unfinished.
bool arena_try(void (*work)(void *context), void *context);

// Leaves the innermost arena_try, as a failed allocation does.
_Noreturn void arena_exhausted(void);

// The slow path of arena_allocate.
void *arena_grow(Arena *arena, size_t count, size_t size) __attribute__((malloc, returns_nonnull));

// Zeroed memory, aligned for any type whose size divides the whole, and to at least 8 bytes.
static inline void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes, room = (uintptr_t)arena->limit - (uintptr_t)arena->cursor;
    if (__builtin_mul_overflow(count, size, &bytes) || room < 16 + ARENA_GAP || bytes > room - 16 - ARENA_GAP)
        return arena_grow(arena, count, size);
    char *data = arena->cursor + (-(uintptr_t)arena->cursor & (bytes % 16 ? 7 : 15));
    arena->cursor = data + bytes + ARENA_GAP;
    arena_unpoison(data, bytes);
    return data;
}

static inline void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Frees everything, and leaves the arena empty and ready.
void arena_free(Arena *arena);

#define arena_new(arena, T) ((T *)arena_allocate(arena, 1, sizeof(T)))
#define arena_array(arena, T, count) ((T *)arena_allocate(arena, count, sizeof(T)))
