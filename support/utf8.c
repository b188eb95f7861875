#include "support/utf8.h"

#include <string.h>

static size_t encoded_length(uint32_t code) {
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

size_t utf8_decode(const char *text, uint32_t *code) {
    unsigned char lead = (unsigned char)text[0];
    *code = lead;
    if (lead < 0x80) return 1;
    if (lead < 0xC0 || lead >= 0xF8) return 0;
    size_t length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    *code = lead & (0x7F >> length);
    for (size_t i = 1; i < length; i++) {
        if (!utf8_continues(text[i])) return 0;
        *code = *code << 6 | (text[i] & 0x3F);
    }
    return utf8_is_scalar(*code) && encoded_length(*code) == length ? length : 0;
}

size_t utf8_encode(uint32_t code, char bytes[4]) {
    size_t length = encoded_length(code);
    for (size_t i = length - 1; i; i--, code >>= 6) bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(length == 1 ? code : 0xFF00U >> length | code);
    return length;
}

size_t utf8_ascii_length(const char *text, size_t length) {
    size_t i = 0;
    for (uint64_t word; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        if (word & 0x8080808080808080) break;
    }
    while (i < length && (unsigned char)text[i] < 0x80) i++;
    return i;
}
