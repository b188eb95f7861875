// Tokens, and the table that gives each spelling one Name, so that names compare as pointers.
//
// Built-in text, which is the prelude and kcc's headers, is hygienic: each identifier in it has a Name apart
// from the user's of the same spelling. So no macro or declaration of the user's captures it or collides with
// it. A user's Name that is unbound falls back to its built-in counterpart, and never the other way.
#pragma once

#include "support/source.h"

#include <string.h>

typedef enum TokenKind {
#define TOKEN(id, description) TOKEN_##id,
#include "frontend/lexer/tokens.def"
    TOKEN_KIND_COUNT
} TokenKind;

// The keywords are the kinds from TOKEN_AUTO up to TOKEN_HASH, with those of C89 first.
#define TOKEN(id, description)                                                                               \
    _Static_assert(TOKEN_##id < TOKEN_AUTO || TOKEN_##id >= TOKEN_HASH, #id " is no keyword");
#define KEYWORD(id, spelling)                                                                                \
    _Static_assert(TOKEN_##id >= TOKEN_AUTO && TOKEN_##id < TOKEN_HASH, #id " is a keyword");
#include "frontend/lexer/tokens.def"

enum NameFlag {
    NAME_LOOKED_UP = 1,     // the library was asked for its macro
    NAME_MENTIONED = 2,     // the library was asked for its declarations
    NAME_OF_HOST = 4,       // a CUDA file gives it to a function or variable of the host
    NAME_AFTER_MISSING = 8, // it is used after the #include of a header that was not found
    NAME_IS_DECLARED = 32,  // by an outermost declaration of a CUDA file, even if that is not parsed
    NAME_TAINTED = 16,      // such a header could have changed what it means
};

typedef struct Name {
    void *binding, *tag; // its innermost declarations, for the parser and then the checker
    struct Macro *macro;
    struct Name *next;        // in its hash bucket
    struct Name *counterpart; // user or built-in; NULL until it is made, and itself if both share this Name
    uint32_t hash, length;
    uint32_t mark;   // scratch for one step of preprocessing at a time
    uint8_t keyword; // the TokenKind of an identifier with this spelling; 0 if it is no keyword
    uint8_t flags;   // NameFlags
    bool is_built_in;
    char text[]; // ends in NUL
} Name;

// Start one as `Names names = {.arena = arena}`.
typedef struct Names {
    Arena *arena;
    Name **buckets;
    uint32_t count, capacity;
} Names;

Name *name_intern(Names *names, const char *text, size_t length);
Name *name_built_in(Names *names, Name *name);

static inline Name *name_of_user(Name *name) { return name->is_built_in ? name->counterpart : name; }

// The built-in counterpart of a user's name, or NULL.
static inline Name *name_fallback(const Name *name) {
    return name->counterpart && name->counterpart->is_built_in ? name->counterpart : NULL;
}

enum TokenFlag {
    TOKEN_AFTER_SPACE = 1,
    TOKEN_STARTS_LINE = 2,
    TOKEN_NO_EXPAND = 4, // named a macro during that macro's own expansion (C11 6.10.3.4)

    // What choosing a CUDA file's device code has learnt.
    TOKEN_IS_DECLARED = 8,   // a name that an outermost declaration declares, unless that is a wanted kernel
    TOKEN_STARTS_ITEM = 64,  // the first of an outermost declaration, or the `}` of a namespace
    TOKEN_MAY_BE_HOSTS = 16, // in a function that is the device's only if it matches a __device__ declaration
    TOKEN_OF_HOST = 32,      // in the prototype that follows a TOKEN_HOST
};

// What a TOKEN_LEFT_OUT stands for.
typedef enum Omission {
    OMITTED_DESTRUCTOR, // of the host
    OMITTED_FRIEND,
    OMITTED_VIRTUAL,
    OMITTED_MAYBE_DEVICE, // a function with a macro in front that is not defined
    OMITTED_OPERATOR,     // the same for an operator outside classes
    OMITTED_MACRO,        // any other such macro in a class
} Omission;

typedef struct Token {
    uint8_t kind; // a TokenKind
    uint8_t flags;
    union {
        uint16_t parameter; // which one, in a macro's body
        uint16_t packing;   // of a class's keyword: the most alignment that #pragma pack allows, or 0
        uint16_t omission;  // an Omission
        uint16_t overloads; // of a TOKEN_HOST: its operator's kind, TOKEN_OPERATOR for a conversion, or 0
    };
    Location location;
    Name *name; // the spelling of an identifier, keyword or literal, with any quotes; else usually NULL
} Token;

typedef Vec(Token) Tokens;

// A punctuator's or keyword's usual spelling, or words for the other kinds.
const char *token_kind_text(TokenKind kind);

// The name of the functions that overload an operator in a CUDA file, such as `operator+`.
Name *name_of_operator(Names *names, TokenKind kind);

static inline bool token_is_class_key(const Token *token) {
    return token->kind == TOKEN_STRUCT || token->kind == TOKEN_UNION || token->kind == TOKEN_CLASS;
}

static inline const char *token_text(const Token *token) {
    return token->name ? token->name->text : token_kind_text(token->kind);
}

static inline bool token_is_word(const Token *token, const char *word) {
    return token->kind == TOKEN_IDENTIFIER && !strcmp(token->name->text, word);
}
