#include "support/text.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void text_reserve(Text *text, size_t extra) {
    if (extra < text->capacity - text->length) return;
    size_t capacity = 2 * (text->length + extra) + 32;
    char *data = arena_allocate(text->arena, capacity, 1);
    if (text->length) memcpy(data, text->data, text->length);
    text->data = data;
    text->capacity = capacity;
}

void text_append(Text *text, const char *data, size_t length) {
    text_reserve(text, length);
    if (length) memcpy(text->data + text->length, data, length);
    text->data[text->length += length] = 0;
}

void text_add(Text *text, const char *string) { text_append(text, string, strlen(string)); }

void text_vformat(Text *text, const char *format, va_list arguments) {
    text_reserve(text, 0);
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->data + text->length, room, format, again);
    va_end(again);
    if (length < 0) arena_exhausted();
    if ((size_t)length >= room) {
        text_reserve(text, (size_t)length);
        vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    }
    text->length += (size_t)length;
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_add_real(Text *text, double value) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) arena_exhausted();
    char digits[32];
    locale_t own = uselocale(plain);
    (void)snprintf(digits, sizeof digits, "%.17g", value);
    freelocale(uselocale(own));
    text_add(text, digits);
}

void text_quote(Text *text, const char *data, size_t length) {
    static const char digits[] = "0123456789ABCDEF";
    text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)data[i];
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\')
            text_append(text, data + i, 1);
        else
            text_append(text, (char[]){'\\', digits[byte >> 4], digits[byte & 15]}, 3);
    }
    text_add(text, "\"");
}

bool text_unquote(Text *text, const char **cursor) {
    const char *at = *cursor;
    if (*at++ != '"') return false;
    for (; *at != '"'; at++) {
        char byte = *at;
        if (!byte || byte == '\n') return false;
        if (byte == '\\') {
            if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2])) return false;
            byte = (char)strtol((char[]){at[1], at[2], 0}, NULL, 16);
            at += 2;
        }
        text_append(text, &byte, 1);
    }
    *cursor = at + 1;
    return true;
}
