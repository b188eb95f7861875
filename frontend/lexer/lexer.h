// Splits text into preprocessing tokens (C11 6.4). Keywords are still identifiers here.
#pragma once

#include "frontend/lexer/token.h"
#include "support/diagnostics.h"

// Where a backslash and a line ending were taken out, and how many bytes they were.
typedef struct Splice {
    const char *at;
    uint32_t length;
} Splice;

// A plain value: copy it to look ahead.
typedef struct Lexer {
    Names *names;
    Diagnostics *diagnostics;
    const char *text, *cursor; // the text ends at its first NUL
    Location start;            // of `text`, plus the splices passed so far; 0 if it is in no file
    const Splice *splice;      // the next one, or NULL
    bool is_built_in;          // so are its identifiers
    bool starts_line;
    bool in_directive; // then the end of the line gives TOKEN_NEWLINE, once
} Lexer;

// For text that has no splices.
static inline Lexer lexer_make(Names *names, Diagnostics *diagnostics, const char *text, Location start) {
    return (Lexer){.names = names, .diagnostics = diagnostics, .text = text, .cursor = text, .start = start};
}

Lexer lexer_for_file(Names *names, Diagnostics *diagnostics, const SourceFile *file);

Token lexer_next(Lexer *lexer);

// Takes <name> or "name" as one TOKEN_STRING, if that comes next.
bool lexer_header_name(Lexer *lexer, Token *token);
