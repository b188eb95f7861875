#include "tests/fuzz/language/novelty.h"

#include <ctype.h>
#include <string.h>

// Coverage of these loops would only slow the fuzzer and mislead it.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("coverage"))), apply_to = function)
#endif

static uint64_t hash_add(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static const char *word_end(const char *text) {
    while (isalnum((unsigned char)*text) || *text == '_' || *text == '.') text++;
    return text;
}

// Hashes the shape of a line, and moves past it.
static uint64_t line_hash(const char **cursor) {
    uint64_t hash = 0;
    const char *at = *cursor;
    while (*at && *at != '\n') {
        char first = *at++;
        const char *end = word_end(at);
        if (first == '"') {
            at += strcspn(at, "\"\n");
            at += *at == '"';
        } else if (strchr("%!@", first)) {
            // The names of functions matter, and those of values, blocks and places do not.
            for (; first == '@' && *end == '(' && at < end; at++) hash = hash_add(hash, (uint8_t)*at);
            at = end;
        } else if (isdigit((unsigned char)first)) {
            hash = hash_add(hash, (uint64_t)(end - at) / 3);
            at = end;
            continue;
        } else if (isalpha((unsigned char)first)) {
            for (; at < end && (first == 'i' || first == 'f' || !isdigit((unsigned char)*at)); at++)
                hash = hash_add(hash, (uint8_t)*at);
            at = end;
        }
        hash = hash_add(hash, (uint8_t)first);
    }
    *cursor = at + (*at == '\n');
    return hash;
}

bool novelty_take(Novelty *novelty, const char *text, unsigned lines) {
    bool is_new = false;
    // Each line's hash is shifted out after `lines` more.
    for (uint64_t window = 0; *text;) {
        unsigned shift = (64 + lines - 1) / lines;
        window = (shift < 64 ? window << shift : 0) ^ line_hash(&text);
        uint64_t bit = hash_add(0, window) % (8 * sizeof novelty->seen);
        is_new |= !(novelty->seen[bit / 8] >> bit % 8 & 1);
        novelty->seen[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    return is_new;
}

#ifdef __clang__
#pragma clang attribute pop
#endif
