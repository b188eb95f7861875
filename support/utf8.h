// UTF-8, whatever the host program's locale is.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool utf8_continues(char byte) { return ((unsigned char)byte & 0xC0) == 0x80; }

static inline bool utf8_is_scalar(uint32_t code) {
    return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
}

// Reads one character of a text that ends in NUL. Returns its length, or 0 if it is malformed.
size_t utf8_decode(const char *text, uint32_t *code);

// Returns the number of bytes written.
size_t utf8_encode(uint32_t code, char bytes[4]);

// The number of bytes before the first that is not ASCII.
size_t utf8_ascii_length(const char *text, size_t length);
