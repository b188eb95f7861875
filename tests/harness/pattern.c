#include "tests/harness/pattern.h"

#include <string.h>

// Returns where the part ends.
static const char *part_write(Text *text, const char *part, size_t number) {
    for (;; part++) {
        size_t length = strcspn(part, "`@$");
        text_append(text, part, length);
        part += length;
        if (*part != '@' && *part != '$') return part;
        text_format(text, "%zu", number + (*part == '$'));
    }
}

void pattern_expand(Text *text, const char *pattern, size_t count) {
    while (*(pattern = part_write(text, pattern, count))) {
        for (size_t i = 0; i < count; i++) part_write(text, pattern + 1, i);
        pattern = strchr(pattern + 1, '`') + 1;
    }
}
