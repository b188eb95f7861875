// The built-in library: kcc's headers, and the macros and declarations that need no #include. The build
// preprocesses stdlib/prelude into one line for each and indexes the lines by name, so that a compilation
// reads only those that it mentions.
#pragma once

#include "frontend/lexer/lexer.h"

// Offsets in place of pointers keep the tables free of relocations, which would cost time at each start.
typedef struct LibraryEntry {
    uint32_t hash, name; // Name.hash, and an offset in Library.strings
    uint32_t line;       // an offset in Library.prelude: a declaration, or what follows a macro's name
    bool is_macro;
    uint8_t group; // of what belongs to certain headers: one bit of LibraryHeader.groups; else 0
} LibraryEntry;

typedef struct LibraryHeader {
    uint32_t name, text; // offsets in Library.strings; that of a text is never 0
    uint32_t macros;     // the same for a shell pattern of those that the real header defines; or 0
    uint8_t groups;      // the groups of entries that it brings
    bool is_toolkits;    // the CUDA toolkit's own file is read in its place, if there is one
    bool is_third_party; // of a host library, so no file of this name in a folder is the user's own
} LibraryHeader;

typedef struct Library {
    const char *prelude, *strings;
    const LibraryEntry *entries; // by rising hash
    const LibraryHeader *headers;
    uint32_t prelude_length, entry_count, header_count;
} Library;

extern const Library library_for_c, library_for_cuda;

static inline const Library *library_choose(bool cuda) { return cuda ? &library_for_cuda : &library_for_c; }

// The next entry for `name` after `previous`, which is NULL at first; NULL at the end.
const LibraryEntry *library_next(const Library *library, const Name *name, const LibraryEntry *previous);

// A built-in header, or zeros. Header names may be shell patterns.
LibraryHeader library_header(const Library *library, const char *name);

// Moves a lexer from the start of Library.prelude to the line of an entry.
Lexer library_lexer(Lexer start, const LibraryEntry *entry);
