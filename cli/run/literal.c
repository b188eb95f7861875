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

typedef struct Reader {
    Literal literal;
    const char *cursor;
    const kcc_field *fields;
    size_t field_count;
} Reader;

static Reader reader_start(Literal literal) {
    Reader reader = {.literal = literal, .cursor = literal.text};
    const kcc_parameter *parameter = literal.parameter;
    if (parameter && parameter->lanes > 1) {
        static const char *const names[] = {"x", "y", "z", "w"};
        kcc_field *lanes = arena_array(literal.arena, kcc_field, COUNT_OF(names));
        for (size_t i = 0; i < COUNT_OF(names); i++)
            lanes[i] = (kcc_field){names[i], parameter->type, i * kcc_type_size(parameter->type), 1};
        reader.fields = lanes;
        reader.field_count = (size_t)parameter->lanes;
    } else if (parameter) {
        reader.fields = parameter->fields;
        reader.field_count = parameter->field_count;
    }
    return reader;
}

static _Noreturn void reader_fail(const Reader *reader, const char *expected) {
    const Literal *literal = &reader->literal;
    if (!*reader->cursor)
        report_misuse(literal->signature, "%s: expected %s at the end", literal->name, expected);
    report_misuse(literal->signature, "%s: expected %s at '%.24s'", literal->name, expected, reader->cursor);
}

static bool reader_take(Reader *reader, const char *word) {
    while (isspace((unsigned char)*reader->cursor)) reader->cursor++;
    if (strncmp(reader->cursor, word, strlen(word)) != 0) return false;
    reader->cursor += strlen(word);
    return true;
}

static void reader_finish(Reader *reader) {
    reader_take(reader, "");
    if (*reader->cursor) reader_fail(reader, "nothing more");
}

// Whether a list goes on. A comma may end it, as in C.
static bool reader_continues(Reader *reader, const char *closer, bool is_first) {
    if (reader_take(reader, closer)) return false;
    if (is_first) return true;
    if (!reader_take(reader, ","))
        reader_fail(reader, arena_format(reader->literal.arena, "',' or '%s'", closer));
    return !reader_take(reader, closer);
}

static long double number_read(Reader *reader) {
    if (reader_take(reader, "true")) return 1;
    if (reader_take(reader, "false")) return 0;
    char *end;
    long double value = strtold(reader->cursor, &end);
    if (end == reader->cursor) reader_fail(reader, "a number");
    // A fraction is rounded to double in one step, as a C literal is; a whole number keeps all its 64 bits.
    if (value != truncl(value)) value = strtod(reader->cursor, NULL);
    reader->cursor = end + (*end == 'f');
    return value;
}

static void element_read(Reader *reader, kcc_type type, void *bytes) {
    const char *start = reader->cursor;
    if (element_store(type, bytes, number_read(reader))) return;
    reader->cursor = start;
    reader_fail(reader, arena_format(reader->literal.arena, "a value that %s can hold", kcc_type_name(type)));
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
static const char *designator_read(Reader *reader, const char *path, Place *place) {
    int length = (int)strcspn(reader->cursor, "=,} ");
    const char *member =
        arena_format(reader->literal.arena, "%s%s%.*s", path, *path ? "." : "", length, reader->cursor);
    for (*place = (Place){0}; length && place->field < reader->field_count; place->field++) {
        if (!field_within(reader->fields[place->field].name, member)) continue;
        reader->cursor += length;
        if (!reader_take(reader, "=")) reader_fail(reader, "'='");
        return member;
    }
    Text names = {.arena = reader->literal.arena};
    for (size_t i = 0; i < reader->field_count; i++)
        text_format(&names, "%s%s", i ? ", " : "one of the fields ", reader->fields[i].name);
    reader_fail(reader, text_string(&names));
}

// The member of `path` that the place is in.
static const char *member_at(const Reader *reader, const char *path, Place place) {
    const char *name = reader->fields[place.field].name;
    size_t length = strlen(path);
    if (name[length]) length += 1 + strcspn(name + length + 1, ".[");
    return arena_string(reader->literal.arena, name, length);
}

static bool place_within(const Reader *reader, Place place, const char *path) {
    return place.field < reader->field_count && field_within(reader->fields[place.field].name, path);
}

// Reads what follows the `{` of the member `path`, which is "" for the whole struct.
static void members_read(Reader *reader, const char *path, Place *place, unsigned char *bytes) {
    for (bool first = true; reader_continues(reader, "}", first); first = false) {
        bool designated =
            reader_take(reader, "") && reader->cursor[0] == '.' && !isdigit((unsigned char)reader->cursor[1]);
        reader->cursor += designated;
        if (!designated && !place_within(reader, *place, path)) reader_fail(reader, "no more fields");
        const char *member =
            designated ? designator_read(reader, path, place) : member_at(reader, path, *place);
        if (strcmp(member, path) != 0 && reader_take(reader, "{")) {
            members_read(reader, member, place, bytes);
            continue;
        }
        const kcc_field *field = &reader->fields[place->field];
        element_read(reader, field->type,
                     bytes + field->offset + place->element * kcc_type_size(field->type));
        if (++place->element == field->count) *place = (Place){place->field + 1, 0};
    }
    while (place_within(reader, *place, path)) *place = (Place){place->field + 1, 0};
}

static void struct_read(Reader *reader, unsigned char *bytes) {
    if (!reader_take(reader, "{")) reader_fail(reader, "'{'");
    members_read(reader, "", &(Place){0}, bytes);
}

kcc_argument literal_value(Literal literal) {
    Reader reader = reader_start(literal);
    const kcc_parameter *parameter = literal.parameter;
    kcc_argument argument;
    if (reader.field_count) {
        unsigned char *bytes = arena_allocate(literal.arena, 1, parameter->size);
        struct_read(&reader, bytes);
        argument = kcc_argument_value(bytes, parameter->size, parameter->alignment);
    } else { // the launch converts the number, and refuses one that does not fit
        long double value = number_read(&reader);
        bool whole =
            value == truncl(value) && !kcc_type_is_float(parameter->type) && !strchr(literal.text, '.');
        argument = whole && value >= INT64_MIN && value <= INT64_MAX ? kcc_argument_signed((int64_t)value)
                   : whole && value > 0 && value <= UINT64_MAX       ? kcc_argument_unsigned((uint64_t)value)
                                                                     : kcc_argument_float((double)value);
    }
    reader_finish(&reader);
    return argument;
}

typedef struct Nest {
    Array array; // an extent is -1 until the first list at its depth ends
    Text bytes;
} Nest;

static void item_read(Reader *reader, Nest *nest) {
    size_t size = kcc_type_size(nest->array.type);
    unsigned char *item = arena_allocate(reader->literal.arena, 1, size);
    if (type_is_number(nest->array.type))
        element_read(reader, nest->array.type, item);
    else
        struct_read(reader, item);
    text_append(&nest->bytes, (const char *)item, size);
}

static void list_read(Reader *reader, Nest *nest, int depth) {
    if (!reader_take(reader, "[")) reader_fail(reader, "'['");
    int64_t count = 0, *extent = &nest->array.shape.extents[depth];
    for (; reader_continues(reader, "]", count == 0); count++) {
        if (depth + 1 < nest->array.shape.rank)
            list_read(reader, nest, depth + 1);
        else
            item_read(reader, nest);
    }
    if (*extent >= 0 && *extent != count) {
        report_misuse(reader->literal.signature, "%s: one row has %lld elements, and another has %lld",
                      reader->literal.name, (long long)*extent, (long long)count);
    }
    *extent = count;
}

Array literal_array(Literal literal, kcc_type type) {
    Reader reader = reader_start(literal), ahead = reader;
    Nest nest = {.array.type = type, .bytes.arena = literal.arena};
    kcc_shape *shape = &nest.array.shape;
    while (shape->rank < KCC_MAX_RANK && reader_take(&ahead, "[")) shape->extents[shape->rank++] = -1;
    list_read(&reader, &nest, 0);
    reader_finish(&reader);
    nest.array.bytes = (unsigned char *)text_string(&nest.bytes);
    return nest.array;
}

kcc_shape literal_extents(Literal literal, int limit) {
    Reader reader = reader_start(literal);
    kcc_shape shape = {0};
    do {
        char *end;
        errno = 0;
        long long extent = strtoll(reader.cursor, &end, 10);
        if (end == reader.cursor || errno || extent < 0) reader_fail(&reader, "a whole number");
        shape.extents[shape.rank++] = extent;
        reader.cursor = end;
    } while (shape.rank < limit && (reader_take(&reader, "x") || reader_take(&reader, ",")));
    reader_finish(&reader);
    return shape;
}
