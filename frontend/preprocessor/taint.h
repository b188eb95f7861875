// What a header that a CUDA file lacks could have changed. Most such headers are for host code, so the file
// goes on without them, and the tokens that depend on one are noted: it is an error if a kernel needs any.
#pragma once

#include "frontend/token.h"

typedef struct Doubt {
    const char *header;
    Location inclusion;
    const Name *name; // that a condition found undefined; NULL if it is the header's own text that is lacking
    Location test;
} Doubt;

// A token that may be wrong, or before which some may be lacking.
typedef struct DoubtfulToken {
    uint32_t index;
    bool follows_whole; // what may be lacking is whole declarations or statements
    const Doubt *doubt;
} DoubtfulToken;

typedef Vec(DoubtfulToken) DoubtfulTokens;

// How far the reading of a skipped group has come.
typedef struct SkippedText {
    int depth;         // of braces
    Name *type, *name; // the last two words, if no more than `*` and `&` came between and after them
    bool in_expression;
} SkippedText;

typedef struct Doubts {
    const Doubt *missing; // the latest header that was not found; until there is one, all else is idle
    const Doubt *test;    // of the condition being evaluated
    const Doubt *pending; // of the macro being replaced
    Map names;            // those with NAME_IN_DOUBT, to their doubts
    Map settled;          // the names of each #define and #undef since `missing`
    DoubtfulTokens tokens;
    uint32_t token_count; // of all that have been output
    SkippedText skipped;
} Doubts;

struct Preprocessor;

void doubt_header_missing(struct Preprocessor *pp, const char *header, Location location);

// The value of a condition depends on whether this name is a macro.
void doubt_name_tested(struct Preprocessor *pp, const Token *name, bool is_defined);
// For a name with NAME_IN_DOUBT.
void doubt_name_used(struct Preprocessor *pp, const Name *name);
// After #define or #undef.
void doubt_name_set(struct Preprocessor *pp, Name *name);

// The doubt of the condition that was just evaluated, or NULL.
const Doubt *doubt_condition_finish(struct Preprocessor *pp, bool opens_file);
void doubt_line_skipped(struct Preprocessor *pp, const Doubt *doubt, const Tokens *line);
// After #pragma pack.
void doubt_packing_set(struct Preprocessor *pp);

// Only once a header is missing.
void doubt_token_output(struct Preprocessor *pp, const Token *token);
