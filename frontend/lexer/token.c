#include "frontend/lexer/token.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static void names_grow(Names *names) {
    if (names->capacity > UINT32_MAX / 4) arena_exhausted();
    uint32_t capacity = names->capacity ? names->capacity * 4 : 512;
    Name **buckets = arena_array(names->arena, Name *, capacity);
    for (uint32_t i = 0; i < names->capacity; i++)
        for (Name *name = names->buckets[i], *next; name; name = next) {
            next = name->next;
            name->next = buckets[name->hash & (capacity - 1)];
            buckets[name->hash & (capacity - 1)] = name;
        }
    names->buckets = buckets;
    names->capacity = capacity;
}

static Name *name_new(Arena *arena, const char *text, size_t length, uint32_t hash) {
    Name *name = arena_allocate(arena, 1, offsetof(Name, text) + length + 1);
    name->hash = hash;
    name->length = (uint32_t)length;
    memcpy(name->text, text, length);
    return name;
}

Name *name_intern(Names *names, const char *text, size_t length) {
    if (names->count >= names->capacity) names_grow(names);
    uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    Name **bucket = &names->buckets[hash & (names->capacity - 1)];
    for (Name *name = *bucket; name; name = name->next)
        if (name->hash == hash && name->length == length && !memcmp(name->text, text, length)) return name;
    Name *name = name_new(names->arena, text, length, hash);
    name->next = *bucket;
    names->count++;
    return *bucket = name;
}

Name *name_built_in(Names *names, Name *name) {
    if (name->is_built_in) return name;
    if (name->counterpart) return name->counterpart;
    Name *counterpart = name_new(names->arena, name->text, name->length, name->hash);
    counterpart->counterpart = name;
    counterpart->keyword = name->keyword;
    counterpart->is_built_in = true;
    return name->counterpart = counterpart;
}

const char *token_kind_text(TokenKind kind) {
    static const char *const texts[] = {
#define TOKEN(id, description) description,
#include "frontend/lexer/tokens.def"
    };
    return texts[kind];
}

Name *name_of_operator(Names *names, TokenKind kind) {
    static const char *const spellings[] = {
#define TOKEN(id, description) "operator" description,
#include "frontend/lexer/tokens.def"
    };
    const char *text = kind == TOKEN_LEFT_PAREN     ? "operator()"
                       : kind == TOKEN_LEFT_BRACKET ? "operator[]"
                                                    : spellings[kind];
    return name_intern(names, text, strlen(text));
}
