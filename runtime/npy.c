// NumPy's .npy format: a magic string, a version, the header's length, a Python dictionary, and the packed
// data.
#include "runtime/tensor.h"
#include "support/file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAGIC "\x93NUMPY"
#define ZIP_MAGIC "PK\3\4"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    LENGTH_OFFSET = MAGIC_SIZE + 2,
    DATA_ALIGNMENT = 64,
    MAX_HEADER = 10000
};

// NumPy has no bfloat16.
static const char *const descriptions[KCC_F64 + 1] = {
    [KCC_BOOL] = "b1", [KCC_I8] = "i1",  [KCC_U8] = "u1",  [KCC_I16] = "i2",
    [KCC_U16] = "u2",  [KCC_I32] = "i4", [KCC_U32] = "u4", [KCC_I64] = "i8",
    [KCC_U64] = "u8",  [KCC_F16] = "f2", [KCC_F32] = "f4", [KCC_F64] = "f8"};

typedef struct Array {
    kcc_type type;
    kcc_shape shape;
    bool is_big_endian, is_column_major;
} Array;

// The text of a key's value, or "".
static const char *header_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    if (!found || !(found = strchr(found, ':'))) return "";
    return found + 1 + strspn(found + 1, " ");
}

static const char *shape_parse(const char *text, kcc_shape *shape) {
    *shape = (kcc_shape){0, {1}};
    if (*text++ != '(') return "its header has no shape";
    for (text += strspn(text, " "); isdigit((unsigned char)*text);) {
        if (shape->rank == KCC_MAX_RANK) return "it has more than 6 dimensions";
        char *end = NULL;
        shape->extents[shape->rank++] = strtoll(text, &end, 10);
        text = end + strspn(end, "L, ");
    }
    if (shape->rank == 0) shape->rank = 1; // a scalar is a tensor of one element
    return *text == ')' ? NULL : "its shape is malformed";
}

// Each of these returns NULL, or what is wrong.
static const char *header_parse(const char *header, Array *array) {
    const char *description = header_value(header, "descr"), *order = header_value(header, "fortran_order");
    bool is_quoted = strlen(description) > 4 && strchr("'\"", *description) && description[4] == *description;
    for (kcc_type type = KCC_BOOL; is_quoted && type <= KCC_F64; type++)
        if (descriptions[type] && strncmp(description + 2, descriptions[type], 2) == 0) array->type = type;
    if (!array->type) return "its elements are not booleans, integers or floats of up to 64 bits";
    array->is_big_endian = description[1] == '>';
    array->is_column_major = strncmp(order, "True", strlen("True")) == 0;
    if (!array->is_column_major && strncmp(order, "False", strlen("False")) != 0)
        return "its header gives no order";
    return shape_parse(header_value(header, "shape"), &array->shape);
}

static const char *header_read(FILE *file, Array *array) {
    unsigned char start[LENGTH_OFFSET];
    if (fread(start, sizeof start, 1, file) != 1) return "it is too short for a .npy file";
    if (memcmp(start, ZIP_MAGIC, strlen(ZIP_MAGIC)) == 0)
        return "it is an archive, as numpy.savez writes; save one array with numpy.save";
    if (memcmp(start, MAGIC, MAGIC_SIZE) != 0) return "it is not a .npy file";
    if (start[MAGIC_SIZE] < 1 || start[MAGIC_SIZE] > 3) return "its version of the format is unknown";
    uint32_t length = 0;
    char header[MAX_HEADER + 1] = "";
    if (fread(&length, start[MAGIC_SIZE] == 1 ? sizeof(uint16_t) : sizeof length, 1, file) != 1 ||
        length > MAX_HEADER || fread(header, length, 1, file) != 1 || !strchr("\n }", header[length - 1]))
        return "its header is damaged or cut short";
    return header_parse(header, array);
}

static void bytes_swap(char *data, size_t size, size_t element_size) {
    for (char *element = data; element < data + size; element += element_size)
        for (char *low = element, *high = element + element_size - 1; low < high; low++, high--) {
            char kept = *low;
            *low = *high;
            *high = kept;
        }
}

// Returns the same elements in row-major order, or NULL. Frees `data`.
static char *data_transpose(char *data, const kcc_tensor *layout) {
    Copy copy = {malloc(layout->bytes), data, .width = layout->element_size, .rank = layout->shape.rank};
    int64_t stride = (int64_t)layout->element_size;
    for (int i = 0; i < copy.rank; stride *= copy.extents[i++]) {
        copy.extents[i] = layout->shape.extents[i];
        copy.to_strides[i] = layout->strides[i] * (int64_t)layout->element_size;
        copy.from_strides[i] = stride;
    }
    if (copy.to) copy_run(&copy);
    free(data);
    return copy.to;
}

static kcc_status data_refuse(size_t size, size_t expected) {
    return fail(KCC_ERROR_FILE, "it is cut short, with %zu of %zu bytes of data", size, expected);
}

// Where the file's size is known, a damaged shape costs no memory.
static kcc_status data_read(FILE *file, size_t bytes, char **data) {
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size - ftell(file) < (off_t)bytes)
        return data_refuse((size_t)(status.st_size - ftell(file)), bytes);
    *data = bytes <= system_memory() ? malloc(bytes + 1) : NULL;
    if (!*data) return fail(KCC_ERROR_MEMORY, "its %zu bytes do not fit in the host's memory", bytes);
    size_t size = fread(*data, 1, bytes, file);
    if (size == bytes) return KCC_OK;
    kcc_status refusal =
        ferror(file) ? fail(KCC_ERROR_FILE, "%s", strerror(errno)) : data_refuse(size, bytes);
    free(*data);
    return refusal;
}

static kcc_status array_load(kcc_device *device, FILE *file, kcc_tensor **tensor) {
    Array array = {0};
    const char *error = header_read(file, &array);
    if (error) return fail(KCC_ERROR_FILE, "%s", ferror(file) ? strerror(errno) : error);
    kcc_tensor layout;
    if (tensor_lay_out(array.type, array.shape, NULL, NULL, &layout) != KCC_OK) return KCC_ERROR_FILE;
    char *data;
    TRY(data_read(file, layout.bytes, &data));
    if (array.is_big_endian) bytes_swap(data, layout.bytes, layout.element_size);
    if (array.is_column_major && layout.bytes) data = data_transpose(data, &layout);
    kcc_status status =
        data ? kcc_tensor_upload(device, array.type, array.shape, data, tensor) : fail_memory();
    free(data);
    return status;
}

kcc_status kcc_tensor_load(kcc_device *device, const char *path, kcc_tensor **tensor) {
    REQUIRE_RESULT(tensor);
    REQUIRE(device);
    REQUIRE(path);
    FILE *file = fopen(path, "rbe");
    kcc_status status = file ? array_load(device, file, tensor) : fail_file("%s", strerror(errno));
    if (file) (void)fclose(file);
    return status == KCC_OK ? KCC_OK : fail(status, "cannot load '%s': %s", path, kcc_last_error());
}

enum { WRITTEN_HEADER = 4 * DATA_ALIGNMENT };

// Returns its size.
static size_t header_write(const kcc_tensor *tensor, char header[WRITTEN_HEADER]) {
    char *start = header + LENGTH_OFFSET + sizeof(uint16_t), *end = start;
    end += sprintf(end, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                   tensor->element_size == 1 ? '|' : '<', descriptions[tensor->type]);
    for (int i = 0; i < tensor->shape.rank; i++)
        end += sprintf(end, "%s%" PRId64, i ? ", " : "", tensor->shape.extents[i]);
    end += sprintf(end, "%s), }", tensor->shape.rank == 1 ? "," : "");
    while ((end + 1 - header) % DATA_ALIGNMENT) *end++ = ' ';
    *end++ = '\n';
    memcpy(header, MAGIC "\1", LENGTH_OFFSET); // version 1.0
    memcpy(header + LENGTH_OFFSET, &(uint16_t){(uint16_t)(end - start)}, sizeof(uint16_t));
    return (size_t)(end - header);
}

kcc_status kcc_tensor_save(const kcc_tensor *tensor, const char *path) {
    REQUIRE(tensor);
    REQUIRE(path);
    if (!kcc_type_is_scalar(tensor->type) || !descriptions[tensor->type])
        return fail(KCC_ERROR_ARGUMENT, "cannot save '%s': .npy has no type for %s", path,
                    kcc_type_name(tensor->type));
    char header[WRITTEN_HEADER], *data = tensor->bytes <= system_memory() ? malloc(tensor->bytes + 1) : NULL;
    if (!data) return fail_memory();
    Bytes parts[] = {{header, header_write(tensor, header)}, {data, tensor->bytes}};
    kcc_status status = kcc_tensor_read(tensor, data, tensor->bytes);
    if (status == KCC_OK && !file_replace(AT_FDCWD, path, parts, COUNT_OF(parts), 0666))
        status = fail_file("cannot write '%s': %s", path, strerror(errno));
    free(data);
    return status;
}
