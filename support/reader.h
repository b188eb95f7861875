// Reads kcc's own text formats: words, integers, quoted strings and punctuation between blanks. The first
// error sticks, and every later read then gives nothing, so callers check once at the end.
#pragma once

#include "support/text.h"

#include <stdint.h>

typedef struct Reader {
    Arena *arena;
    const char *start, *cursor; // in text that ends in NUL
    const char *error;
    bool is_cut_short; // the error is that the text ends, perhaps within the token that was expected
} Reader;

void reader_fail(Reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

// The next byte that is no blank, or NUL at the end and after an error. With `same_line`, a newline is no
// blank.
char reader_peek(Reader *reader, bool same_line);

// Takes `token` if it comes next. A word must match whole.
bool reader_accept(Reader *reader, const char *token);
void reader_expect(Reader *reader, const char *token);

// A run of letters, digits, `_`, `.` and `$`; "" after an error.
const char *reader_word(Reader *reader);
int64_t reader_integer(Reader *reader, int64_t least, int64_t most);
Text reader_string(Reader *reader);
