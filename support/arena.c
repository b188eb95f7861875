#include "support/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 16 << 10, LARGEST_CHUNK = 1 << 20 };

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

static char *chunk_add(Arena *arena, size_t size) {
    ArenaChunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk) arena_exhausted();
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->reserved += size;
    return chunk->data;
}

// Chunks double, so small arenas stay small. A large request gets its own and wastes none of the current one.
static char *arena_grow(Arena *arena, size_t size) {
    size_t capacity = arena->reserved < SMALLEST_CHUNK  ? SMALLEST_CHUNK
                      : arena->reserved > LARGEST_CHUNK ? LARGEST_CHUNK
                                                        : arena->reserved;
    if (size > capacity / 4) return chunk_add(arena, size);
    char *data = chunk_add(arena, capacity);
    arena->cursor = data + size;
    arena->limit = data + capacity;
    return data;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) arena_exhausted();
    bytes = (bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
    char *data = arena->cursor;
    if (data && bytes <= (size_t)(arena->limit - data))
        arena->cursor += bytes;
    else
        data = arena_grow(arena, bytes);
    return memset(data, 0, bytes);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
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
    *arena = (Arena){0};
}
