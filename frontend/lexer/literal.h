// The values of numbers, character constants and strings (C11 6.4.4, 6.4.5). Each function reports what is
// wrong with its token, and then returns false.
#pragma once

#include "frontend/lexer/token.h"
#include "support/diagnostics.h"

typedef enum LiteralType {
    LITERAL_CHAR,           // the elements of "" and u8""
    LITERAL_UNSIGNED_SHORT, // u'' and the elements of u""
    LITERAL_INT,            // also '', L'' and the elements of L""
    LITERAL_UNSIGNED,       // also U'' and the elements of U""
    LITERAL_LONG,
    LITERAL_UNSIGNED_LONG,
    LITERAL_LONG_LONG,
    LITERAL_UNSIGNED_LONG_LONG,
    LITERAL_FLOAT,
    LITERAL_DOUBLE,
    LITERAL_LONG_DOUBLE, // with a double's value, for the checker to refuse
} LiteralType;

typedef struct Literal {
    LiteralType type;
    union {
        uint64_t integer; // sign-extended where the type is signed
        double real;      // a float was rounded once, to float
    };
} Literal;

typedef struct StringLiteral {
    LiteralType element;
    uint32_t element_size, count; // the count includes the final zero
    const char *bytes;            // count * element_size of them, little-endian
} StringLiteral;

// Decodes a TOKEN_NUMBER or TOKEN_CHARACTER.
bool literal_decode(Diagnostics *diagnostics, const Token *token, Literal *literal);

// Decodes and joins `count` adjacent TOKEN_STRINGs.
bool literal_decode_string(Arena *arena, Diagnostics *diagnostics, const Token *tokens, size_t count,
                           StringLiteral *literal);
