#include "support/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef ARENA_UNPOOLED // for tests: each allocation takes a chunk of its own, so any of them can fail
enum { SMALLEST_CHUNK = 1, LARGEST_CHUNK = 1 };
#else
enum { SMALLEST_CHUNK = 16 << 10, LARGEST_CHUNK = 32 << 20 };
#endif

enum { HUGE_PAGE = 2 << 20 };

struct ArenaChunk {
    ArenaChunk *next;
    alignas(max_align_t) char data[];
};

static _Thread_local jmp_buf *innermost_try;

bool arena_try(void (*work)(void *context), void *context) {
    jmp_buf escape, *outer = innermost_try;
    innermost_try = &escape;
    if (setjmp(escape)) {
        innermost_try = outer;
        return false;
    }
    work(context);
    innermost_try = outer;
    return true;
}

void arena_exhausted(void) {
    if (!innermost_try) abort(); // a bug: each entry point of the library allocates under arena_try
    longjmp(*innermost_try, 1);
}

// Page faults would take most of a large compilation's time, so a large chunk asks for huge pages.
static char *chunk_add(Arena *arena, size_t size) {
    if (arena->budget && size > arena->budget->left) {
        arena->budget->is_exceeded = true;
        arena_exhausted();
    }
    ArenaChunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk) arena_exhausted();
    size_t skipped = -(uintptr_t)chunk->data % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise(chunk->data + skipped, (size - skipped) & -(size_t)HUGE_PAGE, MADV_HUGEPAGE);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->reserved += size;
    if (arena->budget) arena->budget->left -= size;
    return chunk->data;
}

// Chunks grow with the arena, so small ones stay small. A large request gets its own and wastes none of the
// current one.
void *arena_grow(Arena *arena, size_t count, size_t item_size) {
    size_t size, capacity = arena->reserved / 2;
    if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX / 2) arena_exhausted();
    capacity = capacity < SMALLEST_CHUNK  ? SMALLEST_CHUNK
               : capacity > LARGEST_CHUNK ? LARGEST_CHUNK
                                          : capacity;
    if (size >= capacity / 4) return chunk_add(arena, size);
    char *data = chunk_add(arena, capacity);
    arena_poison(data + size, capacity - size);
    arena->cursor = data + size + ARENA_GAP;
    arena->limit = data + capacity;
    return data;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    if (length == SIZE_MAX) arena_exhausted();
    char *copy = arena_allocate(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0) arena_exhausted();
    char *text = arena_allocate(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena) {
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    if (arena->budget) arena->budget->left += arena->reserved;
    *arena = (Arena){.budget = arena->budget};
}
