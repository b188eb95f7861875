// What the parts of the preprocessor share. Tokens come from a stack of frames, each a macro's replacement or
// some other list, and when that is empty from a stack of open files.
#pragma once

#include "frontend/lexer/lexer.h"
#include "frontend/preprocessor/library.h"
#include "frontend/preprocessor/preprocessor.h"
#include "frontend/preprocessor/taint.h"

typedef enum MacroKind {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_FILE,
    MACRO_LINE,
    MACRO_COUNTER,
    MACRO_HAS_INCLUDE,
    // These depend on the target.
    MACRO_KCC_ARCH,
    MACRO_KCC_ARCH_SUFFIX,
    MACRO_CUDA_ARCH,
    MACRO_CUDA_TARGET,
} MacroKind;

typedef struct Macro {
    MacroKind kind;
    Name *name;
    Location location;
    bool variadic; // then the last parameter takes the rest
    bool active;   // being expanded
    uint8_t group; // as in LibraryEntry
    uint32_t parameter_count, body_count;
    const Token *body; // __VA_OPT__ is a TOKEN_PARAMETER numbered `parameter_count`
} Macro;

typedef struct Frame {
    const Token *cursor, *end;
    Macro *macro;  // active until the frame is left
    Tokens buffer; // released then
    bool bounded;  // its end reads as TOKEN_END
} Frame;

// The contents of a file, however many times and by whichever path it is included.
typedef struct Contents {
    const char *text;
    size_t length;
    bool built_in, is_toolkits, once;
    Name *guard; // while this macro is defined, including the file does nothing
} Contents;

typedef struct OpenFile {
    Lexer lexer;
    Contents *contents;
    const char *path;
    uint32_t outer_conditions;
    size_t next_folder; // where #include_next starts
    Location first_token;
} OpenFile;

typedef struct Condition {
    Location location;
    bool taken, seen_else;
    Name *guard;                          // of an #ifndef that opens its file and has had no other branch
    const Taint *taint, *inherited_taint; // of its own tests; of those or any enclosing ones
} Condition;

typedef struct Argument {
    uint32_t start, end, expanded_start, expanded_end;
    bool is_expanded;
} Argument;

typedef struct SavedMacro {
    Name *name;
    Macro *macro;
} SavedMacro;

typedef struct Preprocessor {
    const PreprocessorOptions *options;
    const Library *library;
    Arena *arena;
    Names *names;
    Diagnostics *diagnostics;
    Preprocessed result;
    bool stopped; // after an error that nothing sensible can follow

    Vec(OpenFile) files;
    Vec(Condition) conditions;
    Map paths, inodes; // to Contents
    uint64_t source_size;
    uint32_t inclusion_count;
    uint8_t included_groups;    // of the library, by the built-in headers so far
    const char *toolkit_folder; // an include folder that is a toolkit's, once a header is found there
    bool in_condition;

    Vec(Frame) frames;
    Vec(Argument) arguments;
    Vec(Tokens) spare_buffers;
    Text scratch;
    uint8_t pending_space; // left by a macro that expanded to nothing
    uint32_t nesting, counter;
    uint64_t expansion_work;

    TaintState taints;
    Vec(SavedMacro) saved_macros;
    Vec(uint16_t) saved_packings;
    uint16_t packing;
    Name *defined, *pragma_operator, *va_args, *va_opt;
} Preprocessor;

static inline Lexer *current_lexer(Preprocessor *pp) { return &vec_last(&pp->files).lexer; }

// run.c
Preprocessor preprocessor_make(const PreprocessorOptions *options, const Library *library, Names *names,
                               Diagnostics *diagnostics);
Tokens preprocessor_run(Preprocessor *pp); // the last is TOKEN_END
void preprocessor_stop(Preprocessor *pp, Location location, const char *format, ...) PRINTF_LIKE(3, 4);

// search.c
typedef struct Header {
    Contents *contents; // NULL if it was not found
    const char *path;
    size_t next_folder;
    uint8_t groups;     // as in LibraryHeader
    const char *macros; // as in LibraryHeader, or NULL
} Header;
Header header_built_in(Preprocessor *pp, const char *name);
// Takes the name with its delimiters. `next` is for #include_next.
Header header_find(Preprocessor *pp, const char *delimited, bool next, Location location);

// include.c
// NULL if there is no such file. `location` is 0 for the source itself, which has to exist.
Contents *path_try(Preprocessor *pp, const char *path, Location location);
Header header_in_memory(Preprocessor *pp, const char *path, const char *text, bool built_in);
void header_open(Preprocessor *pp, Header header, Location location);
void source_open(Preprocessor *pp);
void text_open(Preprocessor *pp, const char *path, const char *text);
// Reads a header's name from the tokens of the top frame, and returns it with its delimiters, or NULL.
const char *header_name_read(Preprocessor *pp, Location location);
void header_include(Preprocessor *pp, const char *name, bool next, Location location);

// target.c
uint32_t target_cuda_arch(const Preprocessor *pp);
// Whether __CUDA_ARCH__ is undefined here.
bool target_poses_as_host(Preprocessor *pp);
// The value of a macro that nvcc defines for only some architectures, or 0.
uint32_t target_macro_value(Preprocessor *pp, const Name *name);

// macro.c
Macro *macro_load(Preprocessor *pp, Name *name);
static inline Macro *macro_find(Preprocessor *pp, Name *name) {
    return name->flags & NAME_LOOKED_UP ? name->macro : macro_load(pp, name);
}
// Whether a macro that was found is to be used here.
bool macro_applies(const Preprocessor *pp, const Name *name, const Macro *macro);
// For #ifdef and `defined`.
bool macro_is_defined(Preprocessor *pp, Name *name);
// What a built-in header defines or undefines, it does for the user too.
void macro_set(Name *name, Macro *macro);
// Reads the rest of a #define line, after the name.
void macro_define(Preprocessor *pp, Lexer *lexer, const Token *name);

// expand.c
Tokens buffer_take(Preprocessor *pp);
void buffer_release(Preprocessor *pp, Tokens buffer);
void frame_push(Preprocessor *pp, Tokens buffer, Macro *macro, bool bounded);
// Leaves the innermost bounded frame, and all above it.
void frame_leave_bounded(Preprocessor *pp);
bool frames_hold_tokens(Preprocessor *pp);
Token token_next_raw(Preprocessor *pp);
Token token_next(Preprocessor *pp);
void tokens_expand(Preprocessor *pp, const Token *tokens, uint32_t count, Tokens *expanded);

// substitute.c
typedef struct Invocation {
    const Macro *macro;
    Location location;
    uint32_t first_argument; // in Preprocessor.arguments
    Tokens raw, expanded;    // the arguments' tokens
} Invocation;
Tokens invocation_substitute(Preprocessor *pp, Invocation *invocation);
Token string_token_make(Preprocessor *pp, const char *text, Location location);

// directive.c
void directive_run(Preprocessor *pp, const Token *hash);
// The rest of the directive's line, in a buffer.
Tokens line_read(Preprocessor *pp, Lexer *lexer);

// condition.c: evaluates the tokens of the top frame.
bool condition_evaluate(Preprocessor *pp, Location location);

// pragma.c
void pragma_run(Preprocessor *pp, Lexer *lexer, Location location);
void pragma_operator_run(Preprocessor *pp, Location location);
