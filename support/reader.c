#include "support/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_word_byte(char byte) {
    return (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z') || byte == '_' ||
           byte == '.' || byte == '$' || (unsigned char)byte >= 0x80;
}

static unsigned reader_line(const Reader *reader) {
    unsigned line = 1;
    for (const char *at = reader->start; at < reader->cursor; at++) line += *at == '\n';
    return line;
}

void reader_fail(Reader *reader, const char *format, ...) {
    if (reader->error) return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(reader->arena, format, arguments);
    va_end(arguments);
    reader->error = arena_format(reader->arena, "line %u: %s", reader_line(reader), message);
}

// Called before failing to read a token that could start as `token` does.
static void reader_note_end(Reader *reader, const char *token) {
    if (!reader->error) reader->is_cut_short = strncmp(token, reader->cursor, strlen(reader->cursor)) == 0;
}

char reader_peek(Reader *reader, bool same_line) {
    if (reader->error) return 0;
    while (*reader->cursor == ' ' || *reader->cursor == '\t' || *reader->cursor == '\r' ||
           (*reader->cursor == '\n' && !same_line))
        reader->cursor++;
    return *reader->cursor;
}

bool reader_accept(Reader *reader, const char *token) {
    if (reader_peek(reader, false) != *token) return false;
    size_t length = strlen(token);
    if (strncmp(reader->cursor, token, length) != 0) return false;
    if (is_word_byte(token[length - 1]) && is_word_byte(reader->cursor[length])) return false;
    reader->cursor += length;
    return true;
}

void reader_expect(Reader *reader, const char *token) {
    if (reader_accept(reader, token)) return;
    reader_note_end(reader, token);
    reader_fail(reader, "expected '%s'", token);
}

const char *reader_word(Reader *reader) {
    if (!is_word_byte(reader_peek(reader, false))) {
        reader_note_end(reader, "");
        reader_fail(reader, "expected a name");
        return "";
    }
    const char *start = reader->cursor;
    while (is_word_byte(*reader->cursor)) reader->cursor++;
    return arena_string(reader->arena, start, (size_t)(reader->cursor - start));
}

int64_t reader_integer(Reader *reader, int64_t least, int64_t most) {
    reader_peek(reader, false);
    char *end;
    errno = 0;
    int64_t value = strtoll(reader->cursor, &end, 0);
    if (reader->error || end == reader->cursor || errno || value < least || value > most) {
        reader_note_end(reader, "-");
        reader_fail(reader, "expected an integer from %ld to %ld", least, most);
        return least > 0 ? least : 0;
    }
    reader->cursor = end;
    return value;
}

Text reader_string(Reader *reader) {
    Text text = {.arena = reader->arena};
    char first = reader_peek(reader, false);
    if (reader->error || text_unquote(&text, &reader->cursor)) return text;
    reader->is_cut_short = !first || (first == '"' && !strpbrk(reader->cursor + 1, "\"\n"));
    reader_fail(reader, "expected a string");
    return text;
}
