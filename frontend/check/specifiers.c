// The type that a declaration's specifiers name (C11 6.7.2).
#include "frontend/check/cxx.h"

unsigned qualifiers_check(Checker *checker, uint64_t keywords, Location location) {
    if (keywords & KEYWORD_BIT(TOKEN_ATOMIC))
        report_error(checker, location,
                     "_Atomic is not supported; use atomic_add and its kin on plain variables");
    return (keywords & KEYWORD_BIT(TOKEN_CONST) ? QUALIFIER_CONST : 0) |
           (keywords & KEYWORD_BIT(TOKEN_VOLATILE) ? QUALIFIER_VOLATILE : 0) |
           (keywords & KEYWORD_BIT(TOKEN_RESTRICT) ? QUALIFIER_RESTRICT : 0);
}

// These take no `signed`, `unsigned`, `short` or `long`.
static const Type *whole_type(Checker *checker, const SyntaxSpecifiers *specifiers, bool stands_alone) {
    static const struct {
        TokenKind keyword;
        TypeKind kind;
    } words[] = {{TOKEN_FLOAT, TYPE_FLOAT}, {TOKEN_DOUBLE, TYPE_DOUBLE}, {TOKEN_VOID, TYPE_VOID},
                 {TOKEN_BOOL, TYPE_BOOL},   {TOKEN_FLOAT16, TYPE_HALF},  {TOKEN_BFLOAT16, TYPE_BFLOAT16}};
    if (specifiers->tag) return tag_check(checker, specifiers->tag, stands_alone);
    if (specifiers->type_of) return operand_type(checker, specifiers->type_of);
    if (specifiers->name) return path_type(checker, specifiers->name, specifiers->path);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (has_keyword(specifiers, words[i].keyword)) return &basic_types[words[i].kind];
    return NULL;
}

// Returns NULL if the words make no type.
static const Type *integer_type(const SyntaxSpecifiers *specifiers) {
    bool is_signed = has_keyword(specifiers, TOKEN_SIGNED),
         is_unsigned = has_keyword(specifiers, TOKEN_UNSIGNED);
    bool is_short = has_keyword(specifiers, TOKEN_SHORT), is_char = has_keyword(specifiers, TOKEN_CHAR);
    unsigned longs = specifiers->long_count;
    if ((is_signed && is_unsigned) || longs > 2 || is_short + is_char + (longs > 0) > 1) return NULL;
    if (is_char) return is_signed ? BASIC(SIGNED_CHAR) : is_unsigned ? BASIC(UNSIGNED_CHAR) : BASIC(CHAR);
    return &basic_types[(is_short ? TYPE_SHORT : TYPE_INT + 2 * longs) + is_unsigned];
}

const Type *specifiers_check(Checker *checker, const SyntaxSpecifiers *specifiers, bool stands_alone) {
    Location location = specifiers->token->location;
    bool is_modified = specifiers->long_count ||
                       specifiers->keywords & (KEYWORD_BIT(TOKEN_SIGNED) | KEYWORD_BIT(TOKEN_UNSIGNED) |
                                               KEYWORD_BIT(TOKEN_SHORT));
    if (has_keyword(specifiers, TOKEN_COMPLEX) || has_keyword(specifiers, TOKEN_IMAGINARY))
        return report_type_error(checker, location, "_Complex is not supported; use float2 or double2");
    if (specifiers->long_count && has_keyword(specifiers, TOKEN_DOUBLE))
        return report_absent_type(checker, location, "long double is not supported; use double");
    if (specifiers->is_special) return BASIC(VOID);
    if (specifiers->path && specifiers_deduce(specifiers)) return NULL;
    if (!specifiers->type_count && !is_modified) {
        if (has_keyword(specifiers, TOKEN_AUTO)) return NULL;
        report_warning(checker, WARNING_IMPLICIT_INT, location,
                       "this declaration names no type, so it gets int");
    }
    const Type *type = whole_type(checker, specifiers, stands_alone);
    if (type && type_is_error(type)) return type;
    type = !type ? integer_type(specifiers) : is_modified ? NULL : type;
    if (!type || specifiers->type_count > 1)
        return report_type_error(checker, location, "these words do not make one type");
    return type_qualified(checker->arena, type, qualifiers_check(checker, specifiers->keywords, location));
}

void storage_forbid(Checker *checker, const SyntaxSpecifiers *specifiers, const char *what) {
    static const TokenKind keywords[] = {TOKEN_STATIC, TOKEN_EXTERN, TOKEN_TYPEDEF};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (has_keyword(specifiers, keywords[i]))
            report_error(checker, specifiers->token->location, "%s cannot be '%s'", what,
                         token_kind_text(keywords[i]));
}

const Type *specifiers_type(Checker *checker, const SyntaxSpecifiers *specifiers) {
    const Type *type = specifiers_check(checker, specifiers, false);
    return type ? type
                : report_type_error(checker, specifiers->token->location,
                                    checker->cuda ? "'auto' cannot be the type of this"
                                                  : "only a variable can have the type 'auto'");
}
