// The scanner. Lines are spliced beforehand, in a copy, so that no rule has to allow for a splice; the table
// of what was taken out leads back to the true locations.
#include "frontend/lexer/lexer.h"

#include <string.h>

/*!re2c
    re2c:api:style = free-form;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    blank = [ \t\v\f];
    newline = "\r\n" | [\r\n];
    inline = [^\x00\r\n];
    hex = [0-9a-fA-F];
    tail = [\x80-\xBF];
    // Of all `wide` characters, letters leave out the punctuation and spaces of text pasted from documents.
    wide = [\xC2-\xDF] tail | [\xE0-\xEF] tail{2} | [\xF0-\xF4] tail{3};
    letter = [a-zA-Z_$] | "\\u" hex{4} | "\\U" hex{8}
           | "\xC2" [\xAA\xB5\xBA] | "\xC3" (tail \ [\x97\xB7]) | [\xC4-\xDF] tail
           | [\xE0\xE1\xE4-\xEE] tail{2} | "\xE2" [\x82-\x85\xB0-\xBF] tail | "\xE3" [\x81-\xBF] tail
           | "\xEF" [\x80-\xBA\xBD-\xBF] tail | [\xF0-\xF4] tail{3};
    digit = [0-9];
    prefix = "u8" | [uUL];
    string_body = (inline \ ["\\] | "\\" inline)*;
    character_body = (inline \ ['\\] | "\\" inline)*;
*/

// The length of the splice at a backslash, or 0. As in GCC, blanks may precede the line ending.
static size_t splice_length(const char *backslash) {
    const char *end = backslash + 1 + strspn(backslash + 1, " \t");
    if (*end != '\r' && *end != '\n') return 0;
    return (size_t)(end - backslash) + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
}

Lexer lexer_for_file(Names *names, Diagnostics *diagnostics, const SourceFile *file) {
    Lexer lexer = lexer_make(names, diagnostics, file->text, file->start);
    lexer.is_built_in = file->built_in;
    lexer.starts_line = true;
    Vec(Splice) splices = {0};
    const char *rest = file->text;
    char *end = NULL;
    for (const char *at = rest; (at = strchr(at, '\\')); at++) {
        size_t length = splice_length(at);
        if (!length) continue;
        if (!end) lexer.text = lexer.cursor = end = arena_array(names->arena, char, file->length + 1);
        end = mempcpy(end, rest, (size_t)(at - rest));
        vec_push(names->arena, &splices, (Splice){end, (uint32_t)length});
        rest = at + length;
    }
    if (!end) return lexer;
    memcpy(end, rest, strlen(rest) + 1);
    vec_push(names->arena, &splices, (Splice){0});
    lexer.splice = splices.items;
    return lexer;
}

static inline Location lexer_locate(Lexer *lexer, const char *at) {
    while (lexer->splice && lexer->splice->at <= at) {
        lexer->start += lexer->splice->length;
        if (!(++lexer->splice)->at) lexer->splice = NULL;
    }
    return lexer->start + (Location)(at - lexer->text);
}

// Returns the end of the construct that opens at `start` and closes with `closer`, sought from `from`.
static const char *closer_find(Lexer *lexer, const char *start, const char *from, const char *closer, const char *what) {
    const char *end = strstr(from, closer);
    if (end) return end + strlen(closer);
    Location location = lexer->start ? lexer_locate(lexer, start) : 0;
    diagnostic_error(lexer->diagnostics, location, "this %s is never closed", what);
    return from + strlen(from);
}

// C++'s R"delimiter(...)delimiter", whose opening ends at `body`. Host code has them.
static const char *raw_string_skip(Lexer *lexer, const char *start, const char *body) {
    const char *delimiter = strchr(start, '"') + 1;
    const char *closer = arena_format(lexer->names->arena, ")%.*s\"", (int)(body - 1 - delimiter), delimiter);
    return closer_find(lexer, start, body, closer, "raw string");
}

#define PLAIN(id) { kind = TOKEN_##id; goto plain; }
#define SPELLED(id) { kind = TOKEN_##id; goto spelled; }

Token lexer_next(Lexer *lexer) {
    const char *cursor = lexer->cursor, *start, *marker;
    uint8_t kind, flags = lexer->starts_line ? TOKEN_STARTS_LINE | TOKEN_AFTER_SPACE : 0;
    Name *name = NULL;
    lexer->starts_line = false;
    for (;; flags |= TOKEN_AFTER_SPACE) {
        start = cursor;
        /*!re2c
        blank+ { continue; }
        "//" { cursor += strcspn(cursor, "\r\n"); continue; }
        "/" "*" { cursor = closer_find(lexer, start, cursor, "*" "/", "comment"); continue; }
        newline {
            if (lexer->in_directive) goto line_end;
            flags |= TOKEN_STARTS_LINE;
            continue;
        }
        "\x00" {
            cursor--;
            if (lexer->in_directive) goto line_end;
            PLAIN(END)
        }

        letter (letter | digit)* { SPELLED(IDENTIFIER) }
        "."? digit (letter | digit | "." | [eEpP] [+-] | "'" hex)* { SPELLED(NUMBER) }
        prefix? ["] string_body ["] { SPELLED(STRING) }
        prefix? ['] character_body ['] { SPELLED(CHARACTER) }
        prefix? (["] string_body | ['] character_body) { SPELLED(OTHER) }
        prefix? "R\"" (inline \ [ ()\\\t"]){0,16} "(" {
            cursor = raw_string_skip(lexer, start, cursor);
            SPELLED(OTHER)
        }

        "(" { PLAIN(LEFT_PAREN) }
        ")" { PLAIN(RIGHT_PAREN) }
        "[" { PLAIN(LEFT_BRACKET) }
        "]" { PLAIN(RIGHT_BRACKET) }
        "{" { PLAIN(LEFT_BRACE) }
        "}" { PLAIN(RIGHT_BRACE) }
        "." { PLAIN(DOT) }
        "->" { PLAIN(ARROW) }
        "++" { PLAIN(INCREMENT) }
        "--" { PLAIN(DECREMENT) }
        "&" { PLAIN(AMPERSAND) }
        "*" { PLAIN(STAR) }
        "+" { PLAIN(PLUS) }
        "-" { PLAIN(MINUS) }
        "~" { PLAIN(TILDE) }
        "!" { PLAIN(BANG) }
        "/" { PLAIN(SLASH) }
        "%" { PLAIN(PERCENT) }
        "<<" { PLAIN(SHIFT_LEFT) }
        ">>" { PLAIN(SHIFT_RIGHT) }
        "<" { PLAIN(LESS) }
        ">" { PLAIN(GREATER) }
        "<=" { PLAIN(LESS_EQUAL) }
        ">=" { PLAIN(GREATER_EQUAL) }
        "==" { PLAIN(EQUAL) }
        "!=" { PLAIN(NOT_EQUAL) }
        "^" { PLAIN(CARET) }
        "|" { PLAIN(PIPE) }
        "&&" { PLAIN(AND) }
        "||" { PLAIN(OR) }
        "?" { PLAIN(QUESTION) }
        ":" { PLAIN(COLON) }
        "::" { PLAIN(SCOPE) }
        ";" { PLAIN(SEMICOLON) }
        "..." { PLAIN(ELLIPSIS) }
        "," { PLAIN(COMMA) }
        "=" { PLAIN(ASSIGN) }
        "*=" { PLAIN(STAR_ASSIGN) }
        "/=" { PLAIN(SLASH_ASSIGN) }
        "%=" { PLAIN(PERCENT_ASSIGN) }
        "+=" { PLAIN(PLUS_ASSIGN) }
        "-=" { PLAIN(MINUS_ASSIGN) }
        "<<=" { PLAIN(SHIFT_LEFT_ASSIGN) }
        ">>=" { PLAIN(SHIFT_RIGHT_ASSIGN) }
        "&=" { PLAIN(AMPERSAND_ASSIGN) }
        "^=" { PLAIN(CARET_ASSIGN) }
        "|=" { PLAIN(PIPE_ASSIGN) }
        "#" { PLAIN(HASH) }
        "##" { PLAIN(PASTE) }

        "<:" { SPELLED(LEFT_BRACKET) }
        ":>" { SPELLED(RIGHT_BRACKET) }
        "<%" { SPELLED(LEFT_BRACE) }
        "%>" { SPELLED(RIGHT_BRACE) }
        "%:" { SPELLED(HASH) }
        "%:%:" { SPELLED(PASTE) }
        "<" / "::" { PLAIN(LESS) }

        wide { SPELLED(OTHER) }
        * { SPELLED(OTHER) }
        */
    }
line_end:
    lexer->in_directive = false;
    lexer->starts_line = true;
    PLAIN(NEWLINE)
spelled:
    name = name_intern(lexer->names, start, (size_t)(cursor - start));
    if (lexer->is_built_in && kind == TOKEN_IDENTIFIER) name = name_built_in(lexer->names, name);
plain:
    lexer->cursor = cursor;
    return (Token){.kind = kind, .flags = flags, .location = lexer_locate(lexer, start), .name = name};
}

bool lexer_header_name(Lexer *lexer, Token *token) {
    const char *start = lexer->cursor + strspn(lexer->cursor, " \t"), *cursor = start, *marker;
    /*!re2c
    "<" (inline \ [>])* ">" | ["] (inline \ ["])* ["] {
        lexer->cursor = cursor;
        Name *name = name_intern(lexer->names, start, (size_t)(cursor - start));
        *token = (Token){.kind = TOKEN_STRING, .location = lexer_locate(lexer, start), .name = name};
        return true;
    }
    * { return false; }
    */
}
