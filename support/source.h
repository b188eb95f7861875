// The texts of one compilation, and places in them. A place is one integer: each file takes a range of
// numbers, a byte each, and so does each expansion of a macro's body.
#pragma once

#include "support/vec.h"

// 0 means nowhere. Within a file, `location + n` is n bytes further on.
typedef uint32_t Location;

// What #line said: physical line `from_line` and those after it count from `line`, in `path`.
typedef struct SourceRenumbering {
    uint32_t from_line, line;
    const char *path;
} SourceRenumbering;

typedef struct SourceFile {
    const char *path;
    const char *text; // ends in NUL
    uint32_t length;
    Location start;
    bool built_in;             // part of kcc: it gets no warnings, and notes do not lead into it
    bool is_system;            // it gets no warnings either
    Vec(uint32_t) line_starts; // filled on first need
    uint32_t recent_line;      // lookups tend to come in order
    bool ascii;                // found with line_starts: then a column is a byte
    Vec(SourceRenumbering) renumberings;
} SourceFile;

// One use of a macro. Its body's tokens get locations from `start`; its arguments keep their own.
typedef struct SourceExpansion {
    Location start, body, use;
    Location origin; // `use`, or the use of the outermost macro that led to it: always in a file
    const char *macro;
} SourceExpansion;

// Start one as `Sources sources = {.arena = arena}`.
typedef struct Sources {
    Arena *arena;
    Vec(SourceFile *) files;
    Vec(SourceExpansion) expansions;
    uint32_t file_bytes, expansion_bytes;
} Sources;

// A place as people name it, after #line. Lines and columns count from 1, and a column is a character, be it
// a tab or several bytes of UTF-8. Nowhere has a NULL path and line 0.
typedef struct SourcePosition {
    const char *path; // lives as long as the arena; the same pointer for all places under one name in a file
    uint32_t line, column;
} SourcePosition;

// Keeps `path` and `text`, which must have a NUL at `length`. All files together must stay below 2 GiB.
SourceFile *source_add_file(Sources *sources, const char *path, const char *text, size_t length);

// Numbers a copy of the `length` bytes at `body`, and returns its first location, or 0 when none are left.
Location source_add_expansion(Sources *sources, const char *macro, Location body, uint32_t length,
                              Location use);

// Makes the line after `directive` line `line` of `path`; a NULL path keeps the present name.
void source_renumber(Sources *sources, Location directive, uint32_t line, const char *path);

// The expansion that holds `location`, or NULL if it is directly in a file.
const SourceExpansion *source_expansion(const Sources *sources, Location location);

// Where the user wrote it: for a token from a macro's body, the use of the outermost macro.
Location source_origin(const Sources *sources, Location location);

// Where its characters are: for a token from a macro's body, in the definition.
Location source_spelling(const Sources *sources, Location location);

// The file that holds the origin of `location`; NULL for nowhere.
SourceFile *source_file(const Sources *sources, Location location);

// Whether the characters at `location` are kcc's own: the prelude, a built-in header, or one of their macros.
bool source_is_built_in(const Sources *sources, Location location);

// The position of the origin of `location`.
SourcePosition source_position(Sources *sources, Location location);

// The reverse of source_position, for what only has an IR position; 0 if there is no such place.
Location source_locate(Sources *sources, SourcePosition position);

// The line that holds the origin of `location`, without its ending.
typedef struct SourceLine {
    const char *text;
    uint32_t length, offset; // `offset` bytes lie before the location
} SourceLine;
SourceLine source_line(Sources *sources, Location location);
