#include "frontend/lexer/literal.h"
#include "tests/preprocessor/fixture.h"

static Literal decoded(const char *text) {
    Outcome outcome = preprocess_text(text);
    Literal literal;
    cr_assert(literal_decode(outcome.diagnostics, outcome.first, &literal), "%s", text);
    return literal;
}

// The compiler of this test is the oracle.
#define TYPE_OF(x)                                                                                           \
    _Generic(x,                                                                                              \
        unsigned short: LITERAL_UNSIGNED_SHORT,                                                              \
        int: LITERAL_INT,                                                                                    \
        unsigned: LITERAL_UNSIGNED,                                                                          \
        long: LITERAL_LONG,                                                                                  \
        unsigned long: LITERAL_UNSIGNED_LONG,                                                                \
        long long: LITERAL_LONG_LONG,                                                                        \
        unsigned long long: LITERAL_UNSIGNED_LONG_LONG,                                                      \
        float: LITERAL_FLOAT,                                                                                \
        double: LITERAL_DOUBLE)
#define INTEGER(x)                                                                                           \
    {                                                                                                        \
        #x, { TYPE_OF(x), .integer = (uint64_t)(x) }                                                         \
    }
#define REAL(x)                                                                                              \
    {                                                                                                        \
        #x, { TYPE_OF(x), .real = (x) }                                                                      \
    }

Test(literal, numbers_and_characters) {
    const struct {
        const char *text;
        Literal literal;
    } cases[] = {
        INTEGER(0),
        INTEGER(017),
        INTEGER(0b101),
        INTEGER(2147483647),
        INTEGER(2147483648),
        INTEGER(0x7fffffff),
        INTEGER(0x80000000),
        INTEGER(0x100000000),
        INTEGER(4294967295U),
        INTEGER(4294967296U),
        INTEGER(1L),
        INTEGER(1LU),
        INTEGER(1ULL),
        INTEGER(0xFFFFFFFFFFFFFFFF),
        INTEGER(0x8000000000000000LL),
        INTEGER(0xE),
        INTEGER('a'),
        INTEGER('\377'),
        INTEGER('\x41'),
        INTEGER('\''),
        INTEGER('\0'),
        INTEGER(L'é'),
        INTEGER(u'\u20AC'),
        INTEGER(U'\U0001F600'),
        INTEGER(L'\xffffffff'),
        REAL(1.),
        REAL(.5F),
        REAL(09.5),
        REAL(1e-3),
        REAL(0x1.8p1F),
        REAL(0x.8p0),
        REAL(1.00000017881393432617187499F),
        REAL(4.9e-324),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Literal literal = decoded(cases[i].text);
        cr_assert(literal.type == cases[i].literal.type && literal.integer == cases[i].literal.integer, "%s",
                  cases[i].text);
    }
    cr_assert_eq(decoded("1'000").integer, 1000);
    cr_assert_eq(decoded("'ab'").integer, 'a' * 256 + 'b');
}

Test(literal, mistakes) {
    static const char *const cases[][2] = {
        {"08", "invalid digit in the octal"},
        {"0x", "invalid suffix 'x'"},
        {"1f", "invalid suffix 'f'"},
        {"1lL", "invalid suffix"},
        {"1e", "invalid suffix 'e'"},
        {"1.0ff", "invalid suffix"},
        {"2.0i", "_Complex"},
        {"0x1.8", "needs an exponent"},
        {"18446744073709551616", "too large"},
        {"''", "empty character"},
        {"'abcde'", "too many characters"},
        {"'\\x100'", "out of range"},
        {"'\\x'", "needs hexadecimal"},
        {"'\\ud800'", "universal character"},
        {"'\xE9'", "not valid UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = preprocess_text(cases[i][0]);
        Literal literal;
        cr_assert_not(literal_decode(outcome.diagnostics, outcome.first, &literal), "%s", cases[i][0]);
        assert_contains(outcome.diagnostics->text.data, cases[i][1]);
    }
}

static void string_check(const char *text, const void *expected, size_t size) {
    Outcome outcome = preprocess_text(text);
    StringLiteral literal;
    size_t count = outcome.first[1].kind == TOKEN_STRING ? 2 : 1;
    cr_assert(literal_decode_string(fixture_arena(), outcome.diagnostics, outcome.first, count, &literal));
    cr_assert_eq((size_t)literal.count * literal.element_size, size, "%s", text);
    cr_assert_arr_eq(literal.bytes, expected, size, "%s", text);
}

#define STRING(x) string_check(#x, x, sizeof(x))

Test(literal, strings) {
    STRING("");
    STRING("a\tb\0c\1234\"é\u20AC");
    STRING("\x4"
           "1");
    STRING(u8"é");
    STRING("é"
           L"\x1234");
    STRING(u"a\U0001F600");
    STRING(U"a"
           "\U0001F600");
}
