// Writing and reading fields.
#include "support/field.h"

#include <string.h>

static size_t field_padding(size_t size) { return sizeof(uint64_t) - size % sizeof(uint64_t); }

void field_add(Text *text, const void *data, uint64_t size) {
    text_append(text, (const char *)&size, sizeof size);
    if (size) text_append(text, data, size);
    text_append(text, (const char *)&(uint64_t){0}, field_padding(size));
}

void field_add_string(Text *text, const char *string) {
    field_add(text, string, string ? strlen(string) : 0);
}

void field_add_number(Text *text, uint64_t number) { field_add(text, &number, sizeof number); }

Bytes field_take(Bytes *rest) {
    uint64_t size = 0;
    if (rest->size < 2 * sizeof size) return (Bytes){0};
    memcpy(&size, rest->data, sizeof size);
    if (size >= rest->size || sizeof size + size + field_padding(size) > rest->size) return (Bytes){0};
    const char *data = (const char *)rest->data + sizeof size;
    if (data[size]) return (Bytes){0};
    *rest = (Bytes){data + size + field_padding(size), rest->size - sizeof size - size - field_padding(size)};
    return (Bytes){data, size};
}

bool field_copy(Bytes *rest, void *to, size_t size) {
    Bytes field = field_take(rest);
    if (!field.data || field.size != size) return false;
    memcpy(to, field.data, size);
    return true;
}
