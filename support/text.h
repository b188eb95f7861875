// A string that grows in an arena. Start one as `Text text = {.arena = arena}`.
#pragma once

#include "support/arena.h"

typedef struct Text {
    Arena *arena;
    char *data; // ends in NUL; NULL until the first append
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *data, size_t length);
void text_add(Text *text, const char *string);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Appends a double exactly, as C spells it whatever the program's locale.
void text_add_real(Text *text, double value);

// Appends bytes in double quotes, with `"`, `\` and all but printable ASCII as \XX in hex, as LLVM spells
// them.
void text_quote(Text *text, const char *data, size_t length);

// Reads what text_quote wrote at `*cursor`, and moves past it. Returns false if it is malformed.
bool text_unquote(Text *text, const char **cursor);

static inline const char *text_string(const Text *text) { return text->data ? text->data : ""; }
