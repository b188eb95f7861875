// Splits C or C++ into its outermost declarations without parsing them: brackets are matched, and a few
// tokens outside all brackets tell where a declaration ends, what it is and which names it declares.
#pragma once

#include "frontend/lexer/token.h"
#include "support/diagnostics.h"
#include "support/set.h"

typedef struct Declaration {
    // The opening and the closing of a namespace are declarations of their own, with its contents between.
    enum { OUTLINE_PLAIN, OUTLINE_OPENING, OUTLINE_CLOSING, OUTLINE_DIRECTIVE } kind;
    uint32_t start, end;      // of its tokens
    uint32_t type_end;        // just after the class or enum that it declares; 0 if there is none
    uint32_t parameters;      // the `(` of a function's
    uint32_t overloads;       // the token after `operator`, in a function that overloads one; else 0
    uint32_t name, qualifier; // of a function that has them; else 0
    uint32_t tag, body;       // the name and the `{` of the class that it defines; else 0
    uint32_t tag_macro;       // a macro that is not defined, in front of that name; else 0
    uint32_t word_count;      // of types and names up to a function's own, which is two with a result
    const Token *layout_macro,
        *macro_line;    // undefined macros in front that seem to set its layout, and that do not
    bool follows_macro; // it starts with what looks like a call
    bool is_function, is_destructor, is_friend, is_typedef, is_using, is_constant, is_constexpr;
    bool is_template, is_instance; // an explicit instantiation or specialization is an instance
    bool is_defaulted;             // or deleted
    bool is_kernel, is_virtual, on_device;
    bool is_asked; // a function of the host that decltype or sizeof may call; see cuda_asked_find
} Declaration;

typedef struct DeclaredName {
    Name *name;
    uint32_t token, declaration;
    bool is_type;
} DeclaredName;

typedef struct Outline {
    Arena *arena;
    const Token *tokens; // ends in TOKEN_END
    uint32_t *partners;  // for each opening bracket, where it closes
    Vec(Declaration) declarations;
    Vec(DeclaredName) names;
    Map types, variables; // sets of those names; an enumerator counts as a variable
} Outline;

// Whether it is spelled as macros are, and a missing header may define it.
bool outline_may_be_macro(const Token *token);

// Returns false after reporting brackets that do not match.
bool outline_make(Outline *outline, Arena *arena, const Tokens *tokens, Diagnostics *diagnostics);

// Its first step, which fills in the partners.
bool outline_match_brackets(Outline *outline, Diagnostics *diagnostics);

// Whether it declares a function that nothing in its own text gives to the device.
static inline bool declaration_is_host_function(const Declaration *declaration) {
    return declaration->is_function && !declaration->on_device && !declaration->is_constexpr;
}

static inline bool outline_has_body(const Outline *outline, const Declaration *function) {
    return outline->tokens[function->end - 1].kind == TOKEN_RIGHT_BRACE;
}

// Measures the member of a class that starts at `start`.
Declaration outline_member(const Outline *outline, uint32_t start);

// The token after the one at `index`, or after its closing bracket if it opens one.
static inline uint32_t outline_after(const Outline *outline, uint32_t index) {
    return (outline->partners[index] ? outline->partners[index] : index) + 1;
}

// The token after the template arguments that open at `index`; 0 if they never close. Unless `are_sure`, the
// `<` itself may compare.
uint32_t outline_after_angles(const Outline *outline, uint32_t index, bool are_sure);

static inline bool token_is_type_keyword(const Token *token) {
    switch (token->kind) {
    case TOKEN_VOID:
    case TOKEN_BOOL:
    case TOKEN_CHAR:
    case TOKEN_SHORT:
    case TOKEN_INT:
    case TOKEN_LONG:
    case TOKEN_FLOAT:
    case TOKEN_DOUBLE:
    case TOKEN_SIGNED:
    case TOKEN_UNSIGNED:
    case TOKEN_AUTO: return true;
    default: return false;
    }
}

static inline bool token_kind_ends_list(TokenKind kind) {
    return kind == TOKEN_END || kind == TOKEN_SEMICOLON || kind == TOKEN_RIGHT_BRACE ||
           kind == TOKEN_RIGHT_PAREN || kind == TOKEN_RIGHT_BRACKET;
}

// The index after a macro's name and any arguments.
static inline uint32_t outline_after_macro(const Outline *outline, uint32_t index) {
    return outline->tokens[index + 1].kind == TOKEN_LEFT_PAREN ? outline_after(outline, index + 1)
                                                               : index + 1;
}
