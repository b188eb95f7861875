// A recursive descent over one argument. Structs use C's initializers, matched against the flat list of
// fields that the kernel's signature gives.
#include "cli/run/literal.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/run/report.h"
#include "support/text.h"

typedef struct Scanner {
    Literal literal;
    const char *cursor;
    const kcc_field *fields;
    size_t field_count;
} Scanner;

static Scanner scanner_start(Literal literal) {
    Scanner scanner = {.literal = literal, .cursor = literal.text};
    const kcc_parameter *parameter = literal.parameter;
    if (parameter && parameter->lanes > 1) {
        static const char *const names[] = {"x", "y", "z", "w"};
        kcc_field *lanes = arena_array(literal.arena, kcc_field, COUNT_OF(names));
        for (size_t i = 0; i < COUNT_OF(names); i++)
            lanes[i] = (kcc_field){names[i], parameter->type, i * kcc_type_size(parameter->type), 1};
        scanner.fields = lanes;
        scanner.field_count = (size_t)parameter->lanes;
    } else if (parameter) {
        scanner.fields = parameter->fields;
        scanner.field_count = parameter->field_count;
    }
    return scanner;
}

static _Noreturn void scanner_fail(const Scanner *scanner, const char *expected) {
    const Literal *literal = &scanner->literal;
    if (!*scanner->cursor)
        report_misuse(literal->signature, "%s: expected %s at the end", literal->name, expected);
    report_misuse(literal->signature, "%s: expected %s at '%.24s'", literal->name, expected, scanner->cursor);
}

static bool scanner_take(Scanner *scanner, const char *word) {
    while (isspace((unsigned char)*scanner->cursor)) scanner->cursor++;
    if (strncmp(scanner->cursor, word, strlen(word)) != 0) return false;
    scanner->cursor += strlen(word);
    return true;
}

static void scanner_finish(Scanner *scanner) {
    scanner_take(scanner, "");
    if (*scanner->cursor) scanner_fail(scanner, "nothing more");
}

// Whether a list goes on. A comma may end it, as in C.
static bool scanner_continues(Scanner *scanner, const char *closer, bool is_first) {
    if (scanner_take(scanner, closer)) return false;
    if (is_first) return true;
    if (!scanner_take(scanner, ","))
        scanner_fail(scanner, arena_format(scanner->literal.arena, "',' or '%s'", closer));
    return !scanner_take(scanner, closer);
}

static long double number_read(Scanner *scanner) {
    if (scanner_take(scanner, "true")) return 1;
    if (scanner_take(scanner, "false")) return 0;
    char *end;
    long double value = strtold(scanner->cursor, &end);
    if (end == scanner->cursor) scanner_fail(scanner, "a number");
    // A fraction is rounded to double in one step, as a C literal is; a whole number keeps all its 64 bits.
    if (value != truncl(value)) value = strtod(scanner->cursor, NULL);
    scanner->cursor = end + (*end == 'f');
    return value;
}

static void element_read(Scanner *scanner, kcc_type type, void *bytes) {
    const char *start = scanner->cursor;
    if (element_store(type, bytes, number_read(scanner))) return;
    scanner->cursor = start;
    scanner_fail(scanner,
                 arena_format(scanner->literal.arena, "a value that %s can hold", kcc_type_name(type)));
}

// The place in a struct that the next number goes to.
typedef struct Place {
    size_t field, element;
} Place;

// Whether `name` is `path` or lies within it, as "origin.x" lies within "origin".
static bool field_within(const char *name, const char *path) {
    size_t length = strlen(path);
    return strncmp(name, path, length) == 0 && (!length || !name[length] || strchr(".[", name[length]));
}

// Reads `name=` after a dot, moves to that member of `path`, and returns the member's own path.
static const char *designator_read(Scanner *scanner, const char *path, Place *place) {
    int length = (int)strcspn(scanner->cursor, "=,} ");
    const char *member =
        arena_format(scanner->literal.arena, "%s%s%.*s", path, *path ? "." : "", length, scanner->cursor);
    for (*place = (Place){0}; length && place->field < scanner->field_count; place->field++) {
        if (!field_within(scanner->fields[place->field].name, member)) continue;
        scanner->cursor += length;
        if (!scanner_take(scanner, "=")) scanner_fail(scanner, "'='");
        return member;
    }
    Text names = {.arena = scanner->literal.arena};
    for (size_t i = 0; i < scanner->field_count; i++)
        text_format(&names, "%s%s", i ? ", " : "one of the fields ", scanner->fields[i].name);
    scanner_fail(scanner, text_string(&names));
}

// The member of `path` that the place is in.
static const char *member_at(const Scanner *scanner, const char *path, Place place) {
    const char *name = scanner->fields[place.field].name;
    size_t length = strlen(path);
    if (name[length]) length += 1 + strcspn(name + length + 1, ".[");
    return arena_string(scanner->literal.arena, name, length);
}

static bool place_within(const Scanner *scanner, Place place, const char *path) {
    return place.field < scanner->field_count && field_within(scanner->fields[place.field].name, path);
}

// Reads what follows the `{` of the member `path`, which is "" for the whole struct.
static void members_read(Scanner *scanner, const char *path, Place *place, unsigned char *bytes) {
    for (bool first = true; scanner_continues(scanner, "}", first); first = false) {
        bool designated = scanner_take(scanner, "") && scanner->cursor[0] == '.' &&
                          !isdigit((unsigned char)scanner->cursor[1]);
        scanner->cursor += designated;
        if (!designated && !place_within(scanner, *place, path)) scanner_fail(scanner, "no more fields");
        const char *member =
            designated ? designator_read(scanner, path, place) : member_at(scanner, path, *place);
        if (strcmp(member, path) != 0 && scanner_take(scanner, "{")) {
            members_read(scanner, member, place, bytes);
            continue;
        }
        const kcc_field *field = &scanner->fields[place->field];
        element_read(scanner, field->type,
                     bytes + field->offset + place->element * kcc_type_size(field->type));
        if (++place->element == field->count) *place = (Place){place->field + 1, 0};
    }
    while (place_within(scanner, *place, path)) *place = (Place){place->field + 1, 0};
}

static void struct_read(Scanner *scanner, unsigned char *bytes) {
    if (!scanner_take(scanner, "{")) scanner_fail(scanner, "'{'");
    members_read(scanner, "", &(Place){0}, bytes);
}

kcc_argument literal_value(Literal literal, kcc_type type) {
    Scanner scanner = scanner_start(literal);
    const kcc_parameter *parameter = literal.parameter;
    kcc_argument argument;
    if (scanner.field_count) {
        unsigned char *bytes = arena_allocate(literal.arena, 1, parameter->size);
        struct_read(&scanner, bytes);
        argument = kcc_argument_value(bytes, parameter->size, parameter->alignment);
    } else if (kcc_type_is_float(type)) {
        double stored;
        element_read(&scanner, type, &stored);
        argument = kcc_argument_float((double)element_load(type, &stored));
    } else { // the launch converts the number, and refuses one that does not fit
        long double value = number_read(&scanner);
        bool whole = value == truncl(value) && !strchr(literal.text, '.');
        argument = whole && value >= INT64_MIN && value <= INT64_MAX ? kcc_argument_signed((int64_t)value)
                   : whole && value > 0 && value <= UINT64_MAX       ? kcc_argument_unsigned((uint64_t)value)
                                                                     : kcc_argument_float((double)value);
    }
    scanner_finish(&scanner);
    return argument;
}

typedef struct Nest {
    Array array; // an extent is -1 until the first list at its depth ends
    Text bytes;
    int lanes; // if the items are vectors in braces, or else zero
} Nest;

static void item_read(Scanner *scanner, Nest *nest) {
    size_t size = kcc_type_size(nest->array.type) * (size_t)(nest->lanes ?: 1);
    unsigned char *item = arena_allocate(scanner->literal.arena, 1, size);
    if (type_is_number(nest->array.type) && !nest->lanes)
        element_read(scanner, nest->array.type, item);
    else
        struct_read(scanner, item);
    text_append(&nest->bytes, (const char *)item, size);
}

static void list_read(Scanner *scanner, Nest *nest, int depth) {
    if (!scanner_take(scanner, "[")) scanner_fail(scanner, "'['");
    int64_t count = 0, *extent = &nest->array.shape.extents[depth];
    for (; scanner_continues(scanner, "]", count == 0); count++) {
        if (depth + 1 < nest->array.shape.rank)
            list_read(scanner, nest, depth + 1);
        else
            item_read(scanner, nest);
    }
    if (*extent >= 0 && *extent != count) {
        report_misuse(scanner->literal.signature, "%s: one row has %lld elements, and another has %lld",
                      scanner->literal.name, (long long)*extent, (long long)count);
    }
    *extent = count;
}

Array literal_array(Literal literal, kcc_type type) {
    Scanner scanner = scanner_start(literal), ahead = scanner;
    Nest nest = {.array.type = type, .bytes.arena = literal.arena};
    kcc_shape *shape = &nest.array.shape;
    while (shape->rank < KCC_MAX_RANK && scanner_take(&ahead, "[")) shape->extents[shape->rank++] = -1;
    if (literal.parameter && literal.parameter->lanes > 1 && shape->rank < KCC_MAX_RANK &&
        scanner_take(&ahead, "{"))
        nest.lanes = literal.parameter->lanes;
    list_read(&scanner, &nest, 0);
    if (nest.lanes) shape->extents[shape->rank++] = nest.lanes;
    scanner_finish(&scanner);
    nest.array.bytes = (unsigned char *)text_string(&nest.bytes);
    return nest.array;
}

kcc_shape literal_extents(Literal literal, int limit) {
    Scanner scanner = scanner_start(literal);
    kcc_shape shape = {0};
    do {
        char *end;
        errno = 0;
        long long extent = strtoll(scanner.cursor, &end, 10);
        if (end == scanner.cursor || errno || extent < 0) scanner_fail(&scanner, "a whole number");
        shape.extents[shape.rank++] = extent;
        scanner.cursor = end;
    } while (shape.rank < limit && (scanner_take(&scanner, "x") || scanner_take(&scanner, ",")));
    scanner_finish(&scanner);
    return shape;
}
