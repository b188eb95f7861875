// Files take the locations below EXPANDED and expansions those above, each in rising order, so that a binary
// search finds the owner of any location.
#include "support/source.h"

#include "support/utf8.h"

#include <string.h>

#define EXPANDED 0x80000000U

// Further into a line than this, columns count bytes: otherwise one huge line would take quadratic time.
enum { COLUMN_SCAN_LIMIT = 1024 };

// Sets `index` to the last of `count` items whose `key`, an expression of `index`, is at most `value`.
#define SEARCH_LAST(index, count, key, value)                                                                \
    for (uint32_t low_ = 0, span_ = (count); (index) = low_ + span_ / 2, span_ > 1; span_ -= span_ / 2)      \
        if ((key) <= (value)) low_ = (index)

SourceFile *source_add_file(Sources *sources, const char *path, const char *text, size_t length) {
    SourceFile *file = arena_new(sources->arena, SourceFile);
    *file = (SourceFile){
        .path = path, .text = text, .length = (uint32_t)length, .start = sources->file_bytes + 1};
    sources->file_bytes += file->length + 1;
    vec_push(sources->arena, &sources->files, file);
    return file;
}

Location source_add_expansion(Sources *sources, const char *macro, Location body, uint32_t length,
                              Location use) {
    if (length >= EXPANDED - sources->expansion_bytes) return 0;
    Location start = EXPANDED + sources->expansion_bytes;
    sources->expansion_bytes += length;
    vec_push(sources->arena, &sources->expansions,
             (SourceExpansion){start, body, use, source_origin(sources, use), macro});
    return start;
}

const SourceExpansion *source_expansion(const Sources *sources, Location location) {
    if (location < EXPANDED) return NULL;
    uint32_t i;
    SEARCH_LAST(i, sources->expansions.count, sources->expansions.items[i].start, location);
    return &sources->expansions.items[i];
}

Location source_origin(const Sources *sources, Location location) {
    const SourceExpansion *expansion = source_expansion(sources, location);
    return expansion ? expansion->origin : location;
}

Location source_spelling(const Sources *sources, Location location) {
    const SourceExpansion *expansion = source_expansion(sources, location);
    return expansion ? expansion->body + (location - expansion->start) : location;
}

SourceFile *source_file(const Sources *sources, Location location) {
    location = source_origin(sources, location);
    if (!location) return NULL;
    uint32_t i;
    SEARCH_LAST(i, sources->files.count, sources->files.items[i]->start, location);
    return sources->files.items[i];
}

bool source_is_built_in(const Sources *sources, Location location) {
    return location && source_file(sources, source_spelling(sources, location))->built_in;
}

static void lines_find(Sources *sources, SourceFile *file) {
    if (file->line_starts.count) return;
    file->ascii = utf8_ascii_length(file->text, file->length) == file->length;
    for (const char *line = file->text;;) {
        vec_push(sources->arena, &file->line_starts, (uint32_t)(line - file->text));
        line += strcspn(line, "\r\n");
        if (!*line) return;
        line += line[0] == '\r' && line[1] == '\n' ? 2 : 1;
    }
}

// The physical line that holds `location`, counting from 0.
static uint32_t line_index(Sources *sources, SourceFile *file, Location location) {
    lines_find(sources, file);
    const uint32_t *starts = file->line_starts.items;
    uint32_t offset = location - file->start, count = file->line_starts.count, i = file->recent_line;
    if (i + 2 < count && starts[i] <= offset && offset < starts[i + 2])
        return file->recent_line = i + (starts[i + 1] <= offset);
    SEARCH_LAST(i, count, starts[i], offset);
    return file->recent_line = i;
}

static SourceRenumbering numbering_at(const SourceFile *file, uint32_t line) {
    if (!file->renumberings.count || line < file->renumberings.items[0].from_line)
        return (SourceRenumbering){1, 1, file->path};
    uint32_t i;
    SEARCH_LAST(i, file->renumberings.count, file->renumberings.items[i].from_line, line);
    return file->renumberings.items[i];
}

void source_renumber(Sources *sources, Location directive, uint32_t line, const char *path) {
    SourceFile *file = source_file(sources, directive);
    uint32_t from_line = line_index(sources, file, directive) + 2;
    if (!path) path = numbering_at(file, from_line).path;
    vec_push(sources->arena, &file->renumberings, (SourceRenumbering){from_line, line, path});
}

SourcePosition source_position(Sources *sources, Location location) {
    location = source_origin(sources, location);
    SourceFile *file = source_file(sources, location);
    if (!file) return (SourcePosition){0};
    uint32_t index = line_index(sources, file, location), start = file->line_starts.items[index];
    uint32_t bytes = location - file->start - start, column = bytes + 1;
    for (uint32_t i = 0; !file->ascii && i < bytes && i < COLUMN_SCAN_LIMIT; i++)
        column -= utf8_continues(file->text[start + i]);
    SourceRenumbering numbering = numbering_at(file, index + 1);
    return (SourcePosition){numbering.path, numbering.line + (index + 1 - numbering.from_line), column};
}

static Location column_locate(const SourceFile *file, uint32_t line, uint32_t column) {
    const char *text = file->text + file->line_starts.items[line - 1];
    uint32_t i = 0;
    for (; column > 1 && text[i] && text[i] != '\n' && text[i] != '\r'; column--)
        for (i++; i < COLUMN_SCAN_LIMIT && utf8_continues(text[i]);) i++;
    return file->start + (Location)(text + i - file->text);
}

static Location file_locate(Sources *sources, SourceFile *file, SourcePosition position) {
    for (uint32_t i = 0; i <= file->renumberings.count; i++) {
        SourceRenumbering numbering = i ? file->renumberings.items[i - 1] : numbering_at(file, 0);
        if (position.line < numbering.line || strcmp(numbering.path, position.path) != 0) continue;
        lines_find(sources, file);
        uint32_t line = position.line - numbering.line + numbering.from_line;
        if (line <= file->line_starts.count && numbering_at(file, line).from_line == numbering.from_line)
            return column_locate(file, line, position.column);
    }
    return 0;
}

Location source_locate(Sources *sources, SourcePosition position) {
    Location location = 0;
    for (uint32_t i = 0; position.path && !location && i < sources->files.count; i++)
        location = file_locate(sources, sources->files.items[i], position);
    return location;
}

SourceLine source_line(Sources *sources, Location location) {
    location = source_origin(sources, location);
    SourceFile *file = source_file(sources, location);
    if (!file) return (SourceLine){.text = ""};
    uint32_t index = line_index(sources, file, location), start = file->line_starts.items[index];
    const char *text = file->text + start;
    return (SourceLine){text, (uint32_t)strcspn(text, "\r\n"), location - file->start - start};
}
