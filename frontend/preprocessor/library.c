#include "frontend/preprocessor/library.h"

#include <fnmatch.h>
#include <string.h>

static const LibraryEntry *first_with_hash(const Library *library, uint32_t hash) {
    uint32_t low = 0;
    for (uint32_t high = library->entry_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (library->entries[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return library->entries + low;
}

const LibraryEntry *library_next(const Library *library, const Name *name, const LibraryEntry *previous) {
    if (!library->entry_count) return NULL;
    for (const LibraryEntry *entry = previous ? previous + 1 : first_with_hash(library, name->hash);
         entry < library->entries + library->entry_count && entry->hash == name->hash; entry++)
        if (!strcmp(library->strings + entry->name, name->text)) return entry;
    return NULL;
}

LibraryHeader library_header(const Library *library, const char *name) {
    LibraryHeader found = {0};
    for (uint32_t i = 0; i < library->header_count; i++) {
        const LibraryHeader *header = &library->headers[i];
        const char *pattern = library->strings + header->name;
        if (*pattern != *name || fnmatch(pattern, name, FNM_EXTMATCH)) continue;
        if (!found.text) found = *header;
        found.groups |= header->groups;
        if (header->macros) found.macros = header->macros;
    }
    return found;
}

Lexer library_lexer(Lexer start, const LibraryEntry *entry) {
    start.cursor += entry->line;
    start.is_built_in = start.in_directive = true;
    return start;
}
