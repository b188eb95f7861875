// Taint tracking for headers that a CUDA file includes but that are not found, or not read. Most are for host
// code, so preprocessing goes on without them. Each token that such a header could have changed is tainted,
// and it is an error if a kernel needs one.
#pragma once

#include "frontend/lexer/token.h"
#include "support/map.h"

typedef struct Taint {
    const char *header;
    Location inclusion;
    const Name *name; // that a condition found undefined; NULL for the header's own missing text
    Location test;
    const char
        *macros; // of a library's header, which is never read: a shell pattern of those that it defines
} Taint;

// A token that may be wrong, or before which tokens may be missing.
typedef struct TaintedToken {
    uint32_t index;
    bool follows_whole; // what may be missing is whole declarations or statements
    const Taint *taint;
} TaintedToken;

typedef Vec(TaintedToken) TaintedTokens;

// The state of the scan for function declarations in a skipped group.
typedef struct SkippedText {
    int depth;         // of braces
    Name *type, *name; // the last two words, if no more than `*` and `&` came between and after them
    bool in_expression;
} SkippedText;

typedef struct TaintState {
    const Taint *missing; // the latest header that was not found
    Vec(Taint) unread;    // the first header of each library
    const Taint *test;    // of the condition being evaluated
    const Taint *pending; // of the macro being replaced
    Map names;            // those with NAME_TAINTED, to their taints
    Map assigned;         // the names of each #define and #undef since `missing`
    TaintedTokens tokens;
    uint32_t token_count; // of all that have been output
    SkippedText skipped;
} TaintState;

static inline bool taint_is_tracked(const TaintState *taints) {
    return taints->missing || taints->unread.count;
}

struct Preprocessor;

void taint_header_missing(struct Preprocessor *pp, const char *header, Location location);
void taint_header_unread(struct Preprocessor *pp, const char *header, const char *macros, Location location);

// The value of a condition depends on whether this name is a macro.
void taint_name_tested(struct Preprocessor *pp, const Token *name, bool is_defined);
// For a name with NAME_TAINTED.
void taint_name_used(struct Preprocessor *pp, const Name *name);
// After #define or #undef.
void taint_name_set(struct Preprocessor *pp, Name *name);

// The taint of the condition that was just evaluated, or NULL.
const Taint *taint_condition_finish(struct Preprocessor *pp, bool opens_file);
void taint_line_skipped(struct Preprocessor *pp, const Taint *taint, const Tokens *line);
// After #pragma pack.
void taint_packing_set(struct Preprocessor *pp);

// Called for each token of the output, while taint is tracked.
void taint_token_output(struct Preprocessor *pp, const Token *token);
