// libNVVM starts each declaration of the module on a line of its own, unindented, and keeps a variable's on
// that one line. Data that two parts declare alike is one object. Any other name that is taken gets a suffix:
// a helper is optimized for the calls of its own part, so two of one name may differ.
#include "nvvm/join.h"

#include <ctype.h>
#include <string.h>

typedef struct Span {
    const char *begin, *end;
} Span;

static size_t span_length(Span span) { return (size_t)(span.end - span.begin); }

static bool span_starts_with(Span span, const char *prefix) {
    return span_length(span) >= strlen(prefix) && memcmp(span.begin, prefix, strlen(prefix)) == 0;
}

static bool span_has(Span span, const char *word) {
    return memmem(span.begin, span_length(span), word, strlen(word));
}

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || (letter && strchr("_$%.", letter));
}

static Span word_next(Span within) {
    Span word = {within.begin, within.begin};
    while (word.begin < within.end && !is_in_word(*word.begin)) word.begin++;
    for (word.end = word.begin; word.end < within.end && is_in_word(*word.end);) word.end++;
    return word;
}

// The first word that is no directive, no number and no function's result.
static Span declared_name(Span line) {
    for (Span word; (word = word_next(line)).begin < line.end; line.begin = word.end)
        if (*word.begin != '.' && !isdigit((unsigned char)*word.begin) &&
            !span_starts_with(word, "func_retval"))
            return word;
    return (Span){line.end, line.end};
}

static bool line_declares(Span line) {
    return *line.begin == '.' && !span_starts_with(line, ".extern .func") && !span_has(line, ".entry ") &&
           (span_has(line, ".func ") || span_has(line, ".global ") || span_has(line, ".const ") ||
            span_has(line, ".shared "));
}

typedef struct Part {
    PtxJoin *join;
    Map names; // that it has declared, each with what it is called in the whole
} Part;

static void line_rename(const Part *part, Span line, Text *renamed) {
    for (Span word; line.begin < line.end; line.begin = word.end) {
        word = word_next(line);
        const char *name = map_find(&part->names, word.begin, span_length(word));
        text_append(renamed, line.begin, (size_t)((name ? word.begin : word.end) - line.begin));
        if (name) text_add(renamed, name);
    }
}

// Returns false if the whole already has this object.
static bool declaration_take(Part *part, Span line) {
    PtxJoin *join = part->join;
    Arena *arena = join->whole.arena;
    Span name = declared_name(line);
    if (map_find(&part->names, name.begin, span_length(name))) return true; // after its prototype
    Text text = {.arena = arena};
    line_rename(part, line, &text);
    MapEntry *first = map_enter(arena, &join->declarations, name.begin, span_length(name));
    bool is_repeated = first->value && !span_has(line, ".func ") &&
                       (span_starts_with(line, ".visible") || strcmp(first->value, text_string(&text)) == 0);
    const char *called = first->value && !is_repeated
                             ? arena_format(arena, "%s$part%u", first->key, join->part_count)
                             : first->key;
    if (!first->value) first->value = text.data;
    map_enter(arena, &part->names, name.begin, span_length(name))->value = (void *)called;
    return !is_repeated;
}

void ptx_join_add(PtxJoin *join, const Text *ptx) {
    static const char last_directive[] = ".address_size 64\n";
    Part part = {.join = join};
    const char *body = strstr(ptx->data, last_directive) + strlen(last_directive),
               *end = ptx->data + ptx->length;
    if (!join->part_count++) text_append(&join->whole, ptx->data, (size_t)(body - ptx->data));
    bool is_users = false; // inline PTX may be laid out in any way
    for (Span line = {body, body}; (line.begin = line.end) < end;) {
        line.end = strchrnul(line.begin, '\n');
        line.end += line.end < end;
        if (span_starts_with(line, "\t// begin inline asm")) is_users = true;
        if (span_starts_with(line, "\t// end inline asm")) is_users = false;
        if (is_users || !line_declares(line) || declaration_take(&part, line))
            line_rename(&part, line, &join->whole);
    }
}
