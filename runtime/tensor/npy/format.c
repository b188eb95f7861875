#include "runtime/tensor/npy/format.h"

#include "runtime/stream/command.h"
#include "runtime/tensor/tensor.h"
#include "support/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#define MAGIC "\x93NUMPY"
#define ZIP_MAGIC "PK\3\4"

enum { MAGIC_SIZE = sizeof MAGIC - 1, LENGTH_OFFSET = MAGIC_SIZE + 2, DATA_ALIGNMENT = 64 };
enum { LONGEST_HEADER = 1 << 20 };

// The second version has a longer length than the first, and the third has UTF-8 in place of Latin-1.
enum { VERSION_SHORT = 1, VERSION_LONG, VERSION_UTF8 };

size_t npy_count(const NpyHeader *header) {
    size_t count = 1;
    for (int i = 0; i < header->shape.rank; i++) count *= (size_t)header->shape.extents[i];
    return count;
}

kcc_status npy_allocate(Arena *arena, size_t count, size_t size, char **data) {
    if (size && count > system_memory() / size)
        return fail(KCC_ERROR_MEMORY, "its %zu elements do not fit in the host's memory", count);
    *data = arena_allocate(arena, count, size);
    return KCC_OK;
}

// The same elements in the other order, where the two differ.
static char *data_reorder(Arena *arena, const NpyHeader *header, const char *data, bool is_for_file) {
    size_t size = header->dtype.size, count = npy_count(header);
    if (!header->is_column_major || header->shape.rank < 2 || !count) return (char *)data;
    Copy copy = {arena_allocate(arena, count, size), data, .width = size, .rank = header->shape.rank};
    int64_t *rows = is_for_file ? copy.from_strides : copy.to_strides, row_stride = (int64_t)(count * size);
    int64_t *columns = is_for_file ? copy.to_strides : copy.from_strides, column_stride = (int64_t)size;
    for (int i = 0; i < copy.rank; column_stride *= copy.extents[i++]) {
        copy.extents[i] = header->shape.extents[i];
        rows[i] = row_stride /= copy.extents[i];
        columns[i] = column_stride;
    }
    copy_run(&copy);
    return copy.to;
}

static kcc_shape shape_read(Reader *reader) {
    kcc_shape shape = {0};
    reader_expect(reader, "(");
    for (bool first = true; python_continues(reader, ")", first); first = false) {
        if (shape.rank == KCC_MAX_RANK)
            reader_fail(reader, "it has more than %d dimensions", KCC_MAX_RANK);
        else
            shape.extents[shape.rank++] = python_extent(reader);
    }
    return shape;
}

static kcc_status dictionary_read(Arena *arena, const char *text, NpyHeader *header) {
    Reader reader = {arena, text, .cursor = text};
    bool has_shape = false, has_order = false;
    reader_expect(&reader, "{");
    for (bool first = true; python_continues(&reader, "}", first); first = false) {
        const char *key = python_string(&reader);
        reader_expect(&reader, ":");
        reader_peek(&reader, false);
        const char *value = reader.cursor;
        if (strcmp(key, "descr") == 0) {
            header->dtype = dtype_read(&reader);
            header->descr = arena_string(arena, value, (size_t)(reader.cursor - value));
        } else if (strcmp(key, "shape") == 0) {
            header->shape = shape_read(&reader);
            has_shape = true;
        } else if (strcmp(key, "fortran_order") == 0) {
            if (!(header->is_column_major = reader_accept(&reader, "True"))) reader_expect(&reader, "False");
            has_order = true;
        } else {
            reader_fail(&reader, "the key '%s' is unknown", key);
        }
    }
    if (reader.error) return fail(KCC_ERROR_FILE, "in its header%s", strchr(reader.error, ':'));
    if (header->descr &&
        ((!header->dtype.scalar && header->dtype.kind != DTYPE_RECORD) || !header->dtype.size))
        return fail(KCC_ERROR_FILE,
                    "its elements are %s, and not numbers of up to 64 bits or structs of them",
                    header->descr);
    if (header->descr && has_shape && has_order) return KCC_OK;
    return fail(KCC_ERROR_FILE, "its header lacks the type, the order or the shape");
}

static const char *latin1_decode(Arena *arena, const char *bytes) {
    Text text = {.arena = arena};
    for (char encoded[4]; *bytes; bytes++)
        text_append(&text, encoded, utf8_encode((unsigned char)*bytes, encoded));
    return text_string(&text);
}

typedef struct Reading {
    Arena *arena, *scratch;
    FILE *file;
    NpyHeader *header;
    char **data;
} Reading;

static kcc_status reading_fail(const Reading *reading, const char *reason) {
    return fail(KCC_ERROR_FILE, "%s", ferror(reading->file) ? strerror(errno) : reason);
}

static kcc_status header_read(const Reading *reading) {
    static const char damaged[] = "its header is damaged or cut short";
    FILE *file = reading->file;
    unsigned char start[LENGTH_OFFSET];
    if (fread(start, sizeof start, 1, file) != 1)
        return reading_fail(reading, "it is too short for a .npy file");
    if (memcmp(start, ZIP_MAGIC, strlen(ZIP_MAGIC)) == 0)
        return reading_fail(reading,
                            "it is an archive, as numpy.savez writes; save one array with numpy.save");
    if (memcmp(start, MAGIC, MAGIC_SIZE) != 0) return reading_fail(reading, "it is not a .npy file");
    int version = start[MAGIC_SIZE];
    if (version < VERSION_SHORT || version > VERSION_UTF8)
        return reading_fail(reading, "its version of the format is unknown");
    uint32_t length = 0;
    if (fread(&length, version == VERSION_SHORT ? sizeof(uint16_t) : sizeof length, 1, file) != 1 ||
        length > LONGEST_HEADER)
        return reading_fail(reading, damaged);
    char *text = arena_allocate(reading->scratch, length + 1, 1);
    if (fread(text, length, 1, file) != 1 || !strchr("\n }", text[length - 1]))
        return reading_fail(reading, damaged);
    return dictionary_read(reading->arena,
                           version == VERSION_UTF8 ? text : latin1_decode(reading->scratch, text),
                           reading->header);
}

static kcc_status data_refuse(size_t size, size_t expected) {
    return fail(KCC_ERROR_FILE, "it is cut short, with %zu of %zu bytes of data", size, expected);
}

// Where the file's size is known, a damaged shape costs no memory.
static kcc_status reading_run(void *context) {
    const Reading *reading = context;
    const NpyHeader *header = reading->header;
    FILE *file = reading->file;
    TRY(header_read(reading));
    size_t bytes;
    if ((header->shape.rank &&
         tensor_lay_out(KCC_U8, header->shape, NULL, NULL, &(kcc_tensor){0}) != KCC_OK) ||
        __builtin_mul_overflow(npy_count(header), header->dtype.size, &bytes))
        return fail(KCC_ERROR_FILE, "its shape %s is too large for any memory", SHAPE_TEXT(header->shape));
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)(status.st_size - ftell(file)) < bytes)
        return data_refuse((size_t)(status.st_size - ftell(file)), bytes);
    char *data;
    TRY(npy_allocate(reading->scratch, npy_count(header), header->dtype.size, &data));
    size_t size = bytes ? fread(data, 1, bytes, file) : 0;
    if (size < bytes)
        return ferror(file) ? fail(KCC_ERROR_FILE, "%s", strerror(errno)) : data_refuse(size, bytes);
    *reading->data = data_reorder(reading->scratch, header, data, false);
    return KCC_OK;
}

kcc_status npy_read(Arena *arena, Arena *scratch, const char *path, NpyHeader *header, char **data) {
    *header = (NpyHeader){0};
    Reading reading = {arena, scratch, fopen(path, "rbe"), header, data};
    if (!reading.file) return fail_file("%s", strerror(errno));
    kcc_status status = error_guard(reading_run, &reading);
    (void)fclose(reading.file);
    return status;
}

void npy_write(Arena *arena, const NpyHeader *header, const char *data, Bytes parts[2]) {
    Text text = {.arena = arena}, start = text;
    text_format(&text, "{'descr': %s, 'fortran_order': %s, 'shape': (", header->descr,
                header->is_column_major ? "True" : "False");
    for (int i = 0; i < header->shape.rank; i++)
        text_format(&text, "%s%" PRId64, i ? ", " : "", header->shape.extents[i]);
    text_format(&text, "%s), }", header->shape.rank == 1 ? "," : "");
    int version = utf8_ascii_length(text.data, text.length) < text.length ? VERSION_UTF8
                  : text.length + DATA_ALIGNMENT > UINT16_MAX             ? VERSION_LONG
                                                                          : VERSION_SHORT;
    size_t length_size = version == VERSION_SHORT ? sizeof(uint16_t) : sizeof(uint32_t);
    text_format(&text, "%*s\n", (int)(-(LENGTH_OFFSET + length_size + text.length + 1) % DATA_ALIGNMENT), "");
    text_add(&start, MAGIC);
    text_append(&start, (char[]){(char)version, 0}, 2);
    text_append(&start, (const char *)&(uint32_t){(uint32_t)text.length}, length_size);
    text_append(&start, text.data, text.length);
    parts[0] = (Bytes){start.data, start.length};
    parts[1] = (Bytes){data_reorder(arena, header, data, true), npy_count(header) * header->dtype.size};
}
