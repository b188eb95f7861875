#include "frontend/lexer/literal.h"

#include "support/utf8.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NOT_A_DIGIT = 99 };

static unsigned digit_value(char c) {
    if (c >= '0' && c <= '9') return (unsigned)(c - '0');
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (unsigned)((c | 32) - 'a' + 10) : NOT_A_DIGIT;
}

static bool suffix_refuse(Diagnostics *diagnostics, const Token *token, const char *suffix) {
    diagnostic_error(diagnostics, token->location, "invalid suffix '%s' on the number '%s'%s", suffix,
                     token->name->text,
                     *suffix == '_'          ? "; user-defined literals are not supported"
                     : strpbrk(suffix, "ij") ? "; _Complex is not supported"
                                             : "");
    return false;
}

static bool real_decode(Diagnostics *diagnostics, const Token *token, const char *text, bool hex,
                        Literal *literal) {
    // The host program may have chosen a locale with a decimal comma.
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!locale) arena_exhausted();
    char *suffix, last = (char)(text[strlen(text) - 1] | 32);
    literal->type = last == 'f' ? LITERAL_FLOAT : last == 'l' ? LITERAL_LONG_DOUBLE : LITERAL_DOUBLE;
    literal->real = last == 'f' ? strtof_l(text, &suffix, locale) : strtod_l(text, &suffix, locale);
    freelocale(locale);
    if (hex && !strpbrk(text, "pP")) {
        diagnostic_error(diagnostics, token->location,
                         "the hexadecimal float '%s' needs an exponent, such as p0", text);
        return false;
    }
    if (strlen(suffix) > (literal->type != LITERAL_DOUBLE)) return suffix_refuse(diagnostics, token, suffix);
    if (isinf(literal->real))
        diagnostic_warning(diagnostics, WARNING_LITERAL_RANGE, token->location,
                           "'%s' is too large for its type, and becomes infinity", text);
    return true;
}

// C11 6.4.4.1: the first type, from the suffix's on, that holds the value.
static bool integer_classify(const char *suffix, bool decimal, Literal *literal) {
    bool is_unsigned = (*suffix | 32) == 'u';
    suffix += is_unsigned;
    int longs = (*suffix | 32) != 'l' ? 0 : suffix[1] == suffix[0] ? 2 : 1;
    suffix += longs;
    if (!is_unsigned && (*suffix | 32) == 'u') {
        is_unsigned = true;
        suffix++;
    }
    if (!longs && literal->integer > (is_unsigned || !decimal ? UINT32_MAX : INT32_MAX)) longs = 1;
    is_unsigned |= literal->integer > (longs ? INT64_MAX : INT32_MAX);
    literal->type = LITERAL_INT + 2 * longs + is_unsigned;
    return !*suffix;
}

static const char *separators_remove(Arena *arena, const Name *name) {
    if (!memchr(name->text, '\'', name->length)) return name->text;
    char *text = arena_array(arena, char, name->length), *end = text;
    for (const char *c = name->text; *c; c++)
        if (*c != '\'') *end++ = *c;
    return text;
}

static bool number_decode(Diagnostics *diagnostics, const Token *token, Literal *literal) {
    const char *text = separators_remove(diagnostics->text.arena, token->name), *c = text;
    unsigned base = text[0] == '0' ? 8 : 10;
    if (base == 8 && (text[1] | 32) == 'x' && (digit_value(text[2]) < 16 || text[2] == '.')) base = 16;
    if (base == 8 && (text[1] | 32) == 'b' && digit_value(text[2]) < 2) base = 2;
    if (base == 16 || base == 2) c += 2;
    bool overflow = false, bad_digit = false;
    uint64_t value = 0;
    for (unsigned digit; (digit = digit_value(*c)) < (base == 16 ? 16 : 10); c++) {
        bad_digit |= digit >= base;
        overflow |=
            __builtin_mul_overflow(value, base, &value) || __builtin_add_overflow(value, digit, &value);
    }
    if (*c == '.' || (*c | 32) == (base == 16 ? 'p' : 'e'))
        return real_decode(diagnostics, token, text, base == 16, literal);
    literal->integer = value;
    if (bad_digit)
        diagnostic_error(diagnostics, token->location, "invalid digit in the %s number '%s'",
                         base == 8 ? "octal" : "binary", text);
    else if (overflow)
        diagnostic_error(diagnostics, token->location, "'%s' is too large for any integer type", text);
    else
        return integer_classify(c, base == 10, literal) || suffix_refuse(diagnostics, token, c);
    return false;
}

// Turns the text between quotes into elements of one size.
typedef struct Decoder {
    Diagnostics *diagnostics;
    const Token *token;
    const char *cursor;
    uint32_t element_size;
    Text bytes;
} Decoder;

static void element_add(Decoder *decoder, uint32_t value) {
    char bytes[] = {(char)value, (char)(value >> 8), (char)(value >> 16), (char)(value >> 24)};
    text_append(&decoder->bytes, bytes, decoder->element_size);
}

static void character_add(Decoder *decoder, uint32_t code) {
    if (decoder->element_size == 1) {
        char bytes[4];
        text_append(&decoder->bytes, bytes, utf8_encode(code, bytes));
    } else if (decoder->element_size == 2 && code > 0xFFFF) {
        element_add(decoder, 0xD800 + ((code - 0x10000) >> 10));
        element_add(decoder, 0xDC00 + (code & 0x3FF));
    } else {
        element_add(decoder, code);
    }
}

// Returns how many digits it read. A value beyond 32 bits stops growing.
static size_t digits_read(Decoder *decoder, unsigned base, size_t most, uint64_t *value) {
    size_t count = 0;
    for (*value = 0; count < most && digit_value(*decoder->cursor) < base; count++, decoder->cursor++)
        if (*value <= UINT32_MAX) *value = *value * base + digit_value(*decoder->cursor);
    return count;
}

// These return what is wrong, or NULL.
static const char *escape_decode(Decoder *decoder) {
    static const char letters[] = "abefnrtv'\"?\\", values[] = "\a\b\033\f\n\r\t\v'\"?\\";
    char letter = *decoder->cursor;
    uint64_t value;
    if (letter == 'u' || letter == 'U') {
        size_t digits = letter == 'u' ? 4 : 8;
        decoder->cursor++;
        if (digits_read(decoder, 16, digits, &value) < digits || !utf8_is_scalar((uint32_t)value))
            return "invalid universal character name";
        character_add(decoder, (uint32_t)value);
    } else if (letter == 'x' || digit_value(letter) < 8) {
        decoder->cursor += letter == 'x';
        if (!digits_read(decoder, letter == 'x' ? 16 : 8, letter == 'x' ? SIZE_MAX : 3, &value))
            return "\\x needs hexadecimal digits";
        if (value >> 8 * decoder->element_size) return "escape sequence out of range";
        element_add(decoder, (uint32_t)value);
    } else if (strchr(letters, letter)) {
        element_add(decoder, (uint32_t)values[strchr(letters, letter) - letters]);
        decoder->cursor++;
    } else {
        diagnostic_warning(decoder->diagnostics, WARNING_UNKNOWN_ESCAPE, decoder->token->location,
                           "unknown escape sequence '\\%c'", letter);
    }
    return NULL;
}

static const char *character_decode(Decoder *decoder) {
    uint32_t code;
    size_t length = utf8_decode(decoder->cursor, &code);
    if (!length)
        return "this literal is not valid UTF-8; if the file is Latin-1 or Windows-1252, save it as UTF-8";
    decoder->cursor += length;
    if (code == '\\') return escape_decode(decoder);
    character_add(decoder, code);
    return NULL;
}

static bool quoted_decode(Decoder *decoder, const Token *token) {
    const char *end = token->name->text + token->name->length - 1;
    decoder->token = token;
    decoder->cursor = strchr(token->name->text, *end) + 1;
    const char *problem = NULL;
    while (!problem && decoder->cursor < end) problem = character_decode(decoder);
    if (problem) diagnostic_error(decoder->diagnostics, token->location, "%s", problem);
    return !problem;
}

static LiteralType prefix_type(const Token *token) {
    switch (token->name->text[0]) {
    case 'L': return LITERAL_INT;
    case 'U': return LITERAL_UNSIGNED;
    case 'u': return token->name->text[1] == '8' ? LITERAL_CHAR : LITERAL_UNSIGNED_SHORT;
    default: return LITERAL_CHAR;
    }
}

static uint32_t element_size(LiteralType type) {
    return type == LITERAL_CHAR ? 1 : type == LITERAL_UNSIGNED_SHORT ? 2 : 4;
}

static bool constant_decode(Diagnostics *diagnostics, const Token *token, Literal *literal) {
    LiteralType type = prefix_type(token);
    Decoder decoder = {diagnostics, .element_size = element_size(type),
                       .bytes = {.arena = diagnostics->text.arena}};
    if (!quoted_decode(&decoder, token)) return false;
    size_t length = decoder.bytes.length;
    if (!length || length > (type == LITERAL_CHAR ? sizeof(int32_t) : decoder.element_size)) {
        diagnostic_error(diagnostics, token->location, "%s",
                         length ? "too many characters in a character constant; strings take double quotes"
                                : "empty character constant");
        return false;
    }
    uint32_t value = 0; // several plain characters are big-endian, as in GCC
    for (size_t i = 0; i < length; i++)
        value = value << 8 | (unsigned char)decoder.bytes.data[type == LITERAL_CHAR ? i : length - 1 - i];
    if (type == LITERAL_CHAR && length > 1)
        diagnostic_warning(diagnostics, WARNING_MULTICHAR, token->location, "multi-character constant");
    literal->type = type == LITERAL_CHAR ? LITERAL_INT : type;
    literal->integer = length == 1                    ? (uint64_t)(int8_t)value
                       : literal->type == LITERAL_INT ? (uint64_t)(int32_t)value
                                                      : value;
    return true;
}

bool literal_decode(Diagnostics *diagnostics, const Token *token, Literal *literal) {
    return token->kind == TOKEN_NUMBER ? number_decode(diagnostics, token, literal)
                                       : constant_decode(diagnostics, token, literal);
}

bool literal_decode_string(Arena *arena, Diagnostics *diagnostics, const Token *tokens, size_t count,
                           StringLiteral *literal) {
    LiteralType type = LITERAL_CHAR;
    for (size_t i = 0; i < count; i++) {
        LiteralType own = prefix_type(&tokens[i]);
        if (type == LITERAL_CHAR) type = own;
        if (own == LITERAL_CHAR || own == type) continue;
        diagnostic_error(diagnostics, tokens[i].location, "cannot join strings with different prefixes");
        return false;
    }
    Decoder decoder = {diagnostics, .element_size = element_size(type), .bytes = {.arena = arena}};
    for (size_t i = 0; i < count; i++)
        if (!quoted_decode(&decoder, &tokens[i])) return false;
    element_add(&decoder, 0);
    *literal = (StringLiteral){type, decoder.element_size,
                               (uint32_t)(decoder.bytes.length / decoder.element_size), decoder.bytes.data};
    return true;
}
