#include "support/diagnostics.h"

#include "support/utf8.h"

#include <ctype.h>
#include <string.h>

enum {
    EXPANSION_NOTE_LIMIT = 6,
    EXCERPT_REACH = 100, // bytes of a long line that are shown on each side of the caret
    LONGEST_SUGGESTION = 64,
};

static const struct {
    const char *name;
    bool on;
} warnings[] = {
#define WARNING(id, name, on) {name, on},
#include "support/warnings.def"
#undef WARNING
};

typedef struct Severity {
    const char *label, *colour;
} Severity;

static const Severity ERROR = {"error", "1;31"}, WARNING = {"warning", "1;35"}, NOTE = {"note", "1;36"};

static bool prefix_take(const char **text, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0) return false;
    *text += length;
    return true;
}

bool diagnostic_options_apply(DiagnosticOptions *options, const char *flag) {
    if (!strcmp(flag, "all") || !strcmp(flag, "extra")) {
        for (size_t i = 0; i < WARNING_COUNT; i++)
            if (options->enabled[i] == DIAGNOSTIC_DEFAULT) options->enabled[i] = DIAGNOSTIC_YES;
        return true;
    }
    DiagnosticChoice choice = prefix_take(&flag, "no-") ? DIAGNOSTIC_NO : DIAGNOSTIC_YES;
    if (!strcmp(flag, "error")) {
        options->warnings_are_errors = choice == DIAGNOSTIC_YES;
        return true;
    }
    bool fatal = prefix_take(&flag, "error=");
    for (size_t i = 0; i < WARNING_COUNT; i++) {
        if (strcmp(flag, warnings[i].name) != 0) continue;
        if (fatal) options->fatal[i] = choice;
        if (!fatal || choice == DIAGNOSTIC_YES) options->enabled[i] = choice;
        return true;
    }
    return false;
}

static bool choice_resolve(DiagnosticChoice choice, bool by_default) {
    return choice == DIAGNOSTIC_DEFAULT ? by_default : choice == DIAGNOSTIC_YES;
}

static bool warning_is_fatal(const DiagnosticOptions *options, Warning warning) {
    return choice_resolve(options->fatal[warning], options->warnings_are_errors);
}

bool diagnostic_is_enabled(const Diagnostics *diagnostics, Warning warning) {
    const DiagnosticOptions *options = &diagnostics->options;
    return !diagnostics->is_closed && !options->no_warnings &&
           choice_resolve(options->enabled[warning], warnings[warning].on) &&
           (diagnostics->warning_count < LIMIT_WARNINGS || warning_is_fatal(options, warning));
}

static void colour_set(Diagnostics *diagnostics, const char *colour) {
    if (diagnostics->options.colour) text_format(&diagnostics->text, "\033[%sm", colour);
}

// Control characters and malformed bytes become '?', so that a source cannot drive the terminal.
static void printable_append(Text *text, const char *data, size_t length) {
    for (size_t i = 0, size; i < length; i += size) {
        uint32_t code;
        size = utf8_decode(data + i, &code);
        if (size && (code == '\t' || (code >= ' ' && code < 0x7F) || code >= 0xA0))
            text_append(text, data + i, size);
        else
            text_add(text, "?");
        if (!size) size = 1;
    }
}

static void excerpt_write(Diagnostics *diagnostics, Location location, uint32_t number) {
    Text *text = &diagnostics->text;
    SourceLine line = source_line(diagnostics->sources, location);
    uint32_t from = line.offset > EXCERPT_REACH ? line.offset - EXCERPT_REACH : 0;
    uint32_t to = line.length > from + 2 * EXCERPT_REACH ? from + 2 * EXCERPT_REACH : line.length;
    while (from && utf8_continues(line.text[from])) from++;
    size_t start = text->length;
    text_format(text, "%5u", number);
    int margin = (int)(text->length - start);
    text_add(text, from ? " | ..." : " | ");
    if (from < to) printable_append(text, line.text + from, to - from);
    text_format(text, "%s\n%*s | %s", to < line.length ? "..." : "", margin, "", from ? "   " : "");
    for (uint32_t i = from; i < line.offset; i++)
        if (!utf8_continues(line.text[i])) text_add(text, line.text[i] == '\t' ? "\t" : " ");
    colour_set(diagnostics, "1;32");
    text_add(text, "^");
    colour_set(diagnostics, "0");
    text_add(text, "\n");
}

static void message_write(Diagnostics *diagnostics, Severity severity, Location location,
                          const char *message) {
    Text *text = &diagnostics->text;
    SourcePosition position = source_position(diagnostics->sources, location);
    colour_set(diagnostics, "1");
    if (position.path) {
        printable_append(text, position.path, strlen(position.path));
        text_format(text, ":%u:%u: ", position.line, position.column);
    }
    colour_set(diagnostics, severity.colour);
    text_format(text, "%s: ", severity.label);
    colour_set(diagnostics, "0");
    printable_append(text, message, strlen(message));
    text_add(text, "\n");
    if (position.path) excerpt_write(diagnostics, location, position.line);
}

// Shows the user's macros that led to `location`, from the innermost.
static void expansions_write(Diagnostics *diagnostics, Location location) {
    Sources *sources = diagnostics->sources;
    int shown = 0;
    for (const SourceExpansion *expansion;
         shown < EXPANSION_NOTE_LIMIT && (expansion = source_expansion(sources, location));
         location = expansion->use) {
        if (source_is_built_in(sources, location)) continue;
        message_write(diagnostics, NOTE, source_spelling(sources, location),
                      arena_format(diagnostics->text.arena, "expanded from macro '%s'", expansion->macro));
        shown++;
    }
}

// Returns whether the message was shown.
static bool message_report(Diagnostics *diagnostics, Severity severity, Location location,
                           const char *message) {
    Arena *arena = diagnostics->text.arena;
    const char *key = arena_format(arena, "%u %s", source_origin(diagnostics->sources, location), message);
    MapEntry *entry = map_enter(arena, &diagnostics->shown, key, strlen(key));
    if (entry->value) return false;
    entry->value = diagnostics;
    diagnostics->dropping_notes = false;
    message_write(diagnostics, severity, location, message);
    expansions_write(diagnostics, location);
    return true;
}

static void error_report(Diagnostics *diagnostics, Location location, const char *message) {
    if (!message_report(diagnostics, ERROR, location, message)) return;
    diagnostics->error_count++;
    uint32_t limit = diagnostics->options.error_limit;
    if (diagnostics->error_count < (limit ? limit : LIMIT_ERRORS)) return;
    diagnostics->is_closed = true;
    message_write(diagnostics, NOTE, 0, "too many errors; stopping");
    diagnostics->dropping_notes = true;
}

void diagnostic_verror(Diagnostics *diagnostics, Location location, const char *format, va_list arguments) {
    diagnostics->dropping_notes = true;
    if (diagnostics->is_closed) return;
    error_report(diagnostics, location, arena_vformat(diagnostics->text.arena, format, arguments));
}

void diagnostic_vwarning(Diagnostics *diagnostics, Warning warning, Location location, const char *format,
                         va_list arguments) {
    diagnostics->dropping_notes = true;
    if (!diagnostic_is_enabled(diagnostics, warning)) return;
    const SourceFile *file = location ? source_file(diagnostics->sources, location) : NULL;
    if (file && (file->built_in || file->is_system)) return;
    bool fatal = warning_is_fatal(&diagnostics->options, warning);
    Arena *arena = diagnostics->text.arena;
    const char *message = arena_format(arena, "%s [-W%s%s]", arena_vformat(arena, format, arguments),
                                       fatal ? "error=" : "", warnings[warning].name);
    if (fatal) {
        error_report(diagnostics, location, message);
    } else if (message_report(diagnostics, WARNING, location, message) &&
               ++diagnostics->warning_count == LIMIT_WARNINGS) {
        message_write(diagnostics, NOTE, 0, "too many warnings; no more are shown");
        diagnostics->dropping_notes = true;
    }
}

void diagnostic_error(Diagnostics *diagnostics, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostic_verror(diagnostics, location, format, arguments);
    va_end(arguments);
}

void diagnostic_warning(Diagnostics *diagnostics, Warning warning, Location location, const char *format,
                        ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostic_vwarning(diagnostics, warning, location, format, arguments);
    va_end(arguments);
}

void diagnostic_note(Diagnostics *diagnostics, Location location, const char *format, ...) {
    if (diagnostics->dropping_notes) return;
    va_list arguments;
    va_start(arguments, format);
    message_write(diagnostics, NOTE, location, arena_vformat(diagnostics->text.arena, format, arguments));
    va_end(arguments);
}

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

// The cost of the insertions, deletions, changes and swaps that turn one into the other. Each costs 2, and a
// change of case alone 1.
static uint32_t edit_distance(const char *a, uint32_t a_length, const char *b, uint32_t b_length) {
    uint32_t rows[3][LONGEST_SUGGESTION + 1];
    for (uint32_t i = 0; i <= a_length; i++) {
        uint32_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (uint32_t j = 0; j <= b_length; j++) {
            row[j] = 2 * (i + j);
            if (!i || !j) continue;
            unsigned char x = (unsigned char)a[i - 1], y = (unsigned char)b[j - 1];
            uint32_t change = (x != y) + (tolower(x) != tolower(y));
            row[j] = smaller(above[j - 1] + change, smaller(above[j], row[j - 1]) + 2);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 2);
        }
    }
    return rows[a_length % 3][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    size_t wanted_length = strlen(suggestion->wanted), length = strlen(candidate);
    if (wanted_length > LONGEST_SUGGESTION || length > LONGEST_SUGGESTION) return;
    // About one edit in three characters; in shorter names only the case may differ.
    size_t edits = wanted_length / 3;
    if (length > wanted_length + edits || length + edits < wanted_length) return;
    uint32_t distance =
        edit_distance(suggestion->wanted, (uint32_t)wanted_length, candidate, (uint32_t)length);
    if (!distance || distance > 2 * edits + 1) return;
    if (suggestion->best && distance >= suggestion->distance) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}
