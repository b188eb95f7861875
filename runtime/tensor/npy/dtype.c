// A 'descr' is a code such as '<f8', or a list of fields. Each field is a name, a 'descr' and perhaps a
// shape. Fields follow one another, and padding is a field with no name.
#include "runtime/tensor/npy/dtype.h"

#include <stdlib.h>

enum { MOST_DEPTH = 32, LARGEST_ITEM = INT32_MAX };

// NumPy has no bfloat16.
static const char letters[KCC_F64 + 1] = {
    [KCC_BOOL] = 'b', [KCC_I8] = 'i',  [KCC_U8] = 'u',  [KCC_I16] = 'i', [KCC_U16] = 'u', [KCC_I32] = 'i',
    [KCC_U32] = 'u',  [KCC_I64] = 'i', [KCC_U64] = 'u', [KCC_F16] = 'f', [KCC_F32] = 'f', [KCC_F64] = 'f'};

Dtype dtype_of_scalar(kcc_type scalar) {
    return (Dtype){DTYPE_NUMBER, .size = kcc_type_size(scalar), .count = 1, .scalar = scalar};
}

Dtype dtype_of_complex(kcc_type scalar) {
    return (Dtype){DTYPE_COMPLEX, .size = 2 * kcc_type_size(scalar), .count = 1, .scalar = scalar};
}

Dtype dtype_of_vector(Arena *arena, kcc_type scalar, size_t lanes) {
    static const char *const names[] = {"x", "y", "z", "w"};
    Dtype vector = {DTYPE_RECORD, .count = 1};
    for (size_t i = 0; i < lanes && i < COUNT_OF(names); i++) {
        Dtype lane = dtype_of_scalar(scalar);
        lane.name = names[i];
        lane.offset = vector.size;
        vector.size += lane.size;
        vec_push(arena, &vector.fields, lane);
    }
    return vector;
}

// How many of the fields start with the first one's `length` bytes, as whole names.
static size_t members_count(const kcc_field *fields, size_t count, size_t length) {
    size_t same = 1;
    while (same < count && strncmp(fields[same].name, fields->name, length) == 0 &&
           fields[same].name[length] && strchr(".[", fields[same].name[length]))
        same++;
    return same;
}

// A signature lists a struct's scalars by their paths, such as "parts[1].at.x". This rebuilds the struct
// whose members' names start `skipped` bytes into those. It ends where its last member does.
static Dtype record_rebuild(Arena *arena, const kcc_field *fields, size_t count, size_t skipped,
                            size_t start) {
    Dtype record = {DTYPE_RECORD, .count = 1};
    for (size_t taken; count; fields += taken, count -= taken) {
        const char *name = fields->name + skipped, *dot = strchr(name, '.');
        size_t length = strcspn(name, ".[");
        Dtype member = dtype_of_scalar(fields->type);
        member.count = fields->count;
        taken = dot ? members_count(fields, count, skipped + length) : 1;
        if (dot) {
            size_t each = members_count(fields, taken, (size_t)(dot - fields->name));
            member = record_rebuild(arena, fields, each, (size_t)(dot + 1 - fields->name), fields->offset);
            member.count = taken / each;
            size_t stride = member.count > 1 ? fields[each].offset - fields->offset : 0;
            if (stride > member.size) member.size = stride;
        }
        member.name = arena_string(arena, name, length);
        member.offset = fields->offset - start;
        size_t end = member.offset + member.size * member.count;
        if (end > record.size) record.size = end;
        vec_push(arena, &record.fields, member);
    }
    return record;
}

// Pointers are not listed, but they are too large to pass for padding.
static bool fields_cover(const kcc_parameter *parameter) {
    size_t end = 0, gap = parameter->alignment > sizeof(void *) ? parameter->alignment : sizeof(void *);
    for (size_t i = 0; i < parameter->field_count; i++) {
        const kcc_field *field = &parameter->fields[i];
        if (!field->name || !kcc_type_is_scalar(field->type) || field->count > LARGEST_ITEM ||
            field->offset < end || field->offset - end >= gap)
            return false;
        end = field->offset + field->count * kcc_type_size(field->type);
    }
    size_t size = kcc_type_size(parameter->type);
    return end && end <= size && size - end < gap;
}

kcc_status dtype_of_struct(Arena *arena, const kcc_parameter *parameter, Dtype *dtype) {
    bool is_listed = parameter->fields && fields_cover(parameter);
    if (is_listed) *dtype = record_rebuild(arena, parameter->fields, parameter->field_count, 0, 0);
    if (!is_listed || dtype->size > kcc_type_size(parameter->type))
        return fail(KCC_ERROR_ARGUMENT,
                    ".npy has no type for %s, which holds a union, a pointer, or too many fields or none",
                    kcc_type_name(parameter->type));
    dtype->size = kcc_type_size(parameter->type);
    return KCC_OK;
}

const char *python_string(Reader *reader) {
    (void)reader_accept(reader, "u"); // Python 2
    char quote = reader_peek(reader, false);
    const char *start = reader->cursor + (quote != 0), *end = start;
    for (; *end && *end != quote; end++) end += *end == '\\' && end[1];
    if ((quote != '\'' && quote != '"') || !*end) {
        reader_fail(reader, "expected a string");
        return "";
    }
    reader->cursor = end + 1;
    return arena_string(reader->arena, start, (size_t)(end - start));
}

bool python_continues(Reader *reader, const char *closer, bool is_first) {
    if (reader_accept(reader, closer)) return false;
    if (!is_first) reader_expect(reader, ",");
    return !reader->error && !reader_accept(reader, closer);
}

int64_t python_extent(Reader *reader) {
    int64_t extent = reader_integer(reader, 0, INT64_MAX);
    (void)reader_accept(reader, "L"); // Python 2
    return extent;
}

static size_t size_multiply(Reader *reader, size_t a, size_t b) {
    size_t product;
    if (!__builtin_mul_overflow(a, b, &product) && product <= LARGEST_ITEM) return product;
    reader_fail(reader, "an element is too large");
    return 0;
}

static kcc_type scalar_find(char letter, size_t size) {
    for (kcc_type type = KCC_BOOL; type <= KCC_F64; type++)
        if (letters[type] == letter && kcc_type_size(type) == size) return type;
    return KCC_NO_TYPE;
}

static Dtype code_read(Reader *reader) {
    const char *code = python_string(reader), *letter = code + strspn(code, "<>|=");
    Dtype dtype = {DTYPE_OTHER, .count = 1, .is_big_endian = *code == '>', .code = code};
    if (*letter == 'O') reader_fail(reader, "its elements hold Python objects");
    if (!*letter) reader_fail(reader, "expected a type");
    if (reader->error) return dtype;
    dtype.size = size_multiply(reader, strtoull(letter + 1, NULL, 10), *letter == 'U' ? 4 : 1);
    if (*letter == 'S' || *letter == 'V') dtype.kind = DTYPE_BYTES;
    if ((dtype.scalar = scalar_find(*letter, dtype.size))) dtype.kind = DTYPE_NUMBER;
    if (*letter == 'c' && dtype.size % 8 == 0 && (dtype.scalar = scalar_find('f', dtype.size / 2)))
        dtype.kind = DTYPE_COMPLEX;
    return dtype;
}

static Dtype descr_read(Reader *reader, int depth);

// What follows the `(` of an array, or the name of a field: a 'descr', perhaps a shape, and the `)`.
static Dtype items_read(Reader *reader, int depth) {
    Dtype dtype = descr_read(reader, depth + 1);
    if (!python_continues(reader, ")", false)) return dtype;
    reader_expect(reader, "(");
    for (bool first = true; python_continues(reader, ")", first); first = false)
        dtype.count = size_multiply(reader, dtype.count, (size_t)python_extent(reader));
    if (python_continues(reader, ")", false)) reader_fail(reader, "expected ')'");
    return dtype;
}

// A name may come after a title.
static const char *name_read(Reader *reader) {
    if (!reader_accept(reader, "(")) return python_string(reader);
    const char *name = "";
    for (bool first = true; python_continues(reader, ")", first); first = false) name = python_string(reader);
    return name;
}

static Dtype descr_read(Reader *reader, int depth) {
    if (depth > MOST_DEPTH) reader_fail(reader, "its fields nest too deeply");
    if (depth && reader_accept(reader, "(")) return items_read(reader, depth);
    if (!reader_accept(reader, "[")) return code_read(reader);
    Dtype record = {DTYPE_RECORD, .count = 1};
    for (bool first = true; python_continues(reader, "]", first); first = false) {
        reader_expect(reader, "(");
        const char *name = name_read(reader);
        reader_expect(reader, ",");
        Dtype field = items_read(reader, depth);
        field.name = name;
        field.offset = record.size;
        record.size = size_multiply(reader, record.size + size_multiply(reader, field.size, field.count), 1);
        if (*name || field.kind != DTYPE_BYTES) vec_push(reader->arena, &record.fields, field);
    }
    return record;
}

Dtype dtype_read(Reader *reader) { return descr_read(reader, 0); }

static void padding_write(Text *text, size_t size) {
    if (size) text_format(text, "('', '|V%zu'), ", size);
}

static kcc_status fields_write(Text *text, const Dtype *record) {
    size_t end = 0;
    text_add(text, "[");
    vec_each (field, &record->fields) {
        padding_write(text, field->offset - end);
        text_format(text, "('%s', ", field->name);
        TRY(dtype_write(text, field));
        if (field->count != 1) text_format(text, ", (%zu,)", field->count);
        text_add(text, "), ");
        end = field->offset + field->size * field->count;
    }
    padding_write(text, record->size - end);
    text_add(text, "]");
    return KCC_OK;
}

kcc_status dtype_write(Text *text, const Dtype *dtype) {
    if (dtype->kind == DTYPE_RECORD) return fields_write(text, dtype);
    if (!letters[dtype->scalar])
        return fail(KCC_ERROR_ARGUMENT, ".npy has no type for %s", kcc_type_name(dtype->scalar));
    text_format(text, "'%c%c%zu'", dtype->size == 1 ? '|' : '<',
                dtype->kind == DTYPE_COMPLEX ? 'c' : letters[dtype->scalar], dtype->size);
    return KCC_OK;
}

const char *dtype_name(Arena *arena, const Dtype *dtype) {
    if (dtype->kind == DTYPE_RECORD) return "a struct";
    if (!dtype->scalar) return arena_format(arena, "'%s'", dtype->code);
    if (dtype->scalar == KCC_BOOL) return "bool";
    const char *stem = dtype->kind == DTYPE_COMPLEX                ? "complex"
                       : kcc_type_is_float(dtype->scalar)          ? "float"
                       : kcc_type_is_signed_integer(dtype->scalar) ? "int"
                                                                   : "uint";
    return arena_format(arena, "%s%zu", stem, 8 * dtype->size);
}
